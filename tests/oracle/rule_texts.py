"""Rules that are hard to print, for tests here and against Soar."""

AWKWARD_RULES = [
    r'sp {|odd name| "a \"b\" \{ \# \|" :default (state <s> ^a |\|} #| ^|| |\\|) --> (halt)}',
    'sp {words (state <s> ^a |a1| ^b |1.5| ^c |<x>| ^d |-| ^e |é "| ^f |@x| ^g |a\nb|) -->}',
    "sp {numbers (state <s> ^a 0.1 ^b 1.0e-20 ^c 1.0e22 ^d -7 ^a.5 x ^1.a y ^x.1.5 z) -->}",
    "sp {paths (state <s> ^a.b.c 1 ^d.<x>.e ^f.g <y> +) --> (<s> ^h.i.j <y> ^<x> k)}",
    "sp {negations (state <s> ^a <a> -^b.c 1) -{(<a> ^d <d>) -{(<d> ^e <e>) (<e> -^f)}} -->}",
    "sp {tests (state <s> ^a <a> ^b {<b> <> <a> > 1 << 2 3 >>} ^<< c d >> 1 2 -^e <=> 1) -->}",
    "sp {nested (state <s> ^operator (^name go) + ^a ({<x> <> <s>} ^b 1)) --> (<x> ^b 1 -)}",
    "sp {calls (state <s> ^n <n>) --> (<s> ^(concat a <n>) (- (+ <n> 1))) (write (crlf) | |)}",
    "sp {ranks (state <s> ^operator <o> + <p> +) --> (<s> ^operator <o> > <p> = -0.5 <, <p> ~ !)}",
]
