//! Fixed-point logic, bit counts and permutations.

rows! {
    "logical":
    // mnemonic  opcodes     operands      flags  reserved     level
    "and"        x(31, 28)   (RA, RS, RB)  [RC]   {}           Power8;
    "andc"       x(31, 60)   (RA, RS, RB)  [RC]   {}           Power8;
    "andi."      op(28)      (RA, RS, UI)  []     {}           Power8;
    "andis."     op(29)      (RA, RS, UI)  []     {}           Power8;
    "bpermd"     x(31, 252)  (RA, RS, RB)  []     {31}         Power8;
    "brd"        x(31, 187)  (RA, RS)      []     {16-20, 31}  Power10;
    "brh"        x(31, 219)  (RA, RS)      []     {16-20, 31}  Power10;
    "brw"        x(31, 155)  (RA, RS)      []     {16-20, 31}  Power10;
    "cfuged"     x(31, 220)  (RA, RS, RB)  []     {31}         Power10;
    "cmpb"       x(31, 508)  (RA, RS, RB)  []     {31}         Power8;
    "cntlzd"     x(31, 58)   (RA, RS)      [RC]   {16-20}      Power8;
    "cntlzdm"    x(31, 59)   (RA, RS, RB)  []     {31}         Power10;
    "cntlzw"     x(31, 26)   (RA, RS)      [RC]   {16-20}      Power8;
    "cnttzd"     x(31, 570)  (RA, RS)      [RC]   {16-20}      Power9;
    "cnttzdm"    x(31, 571)  (RA, RS, RB)  []     {31}         Power10;
    "cnttzw"     x(31, 538)  (RA, RS)      [RC]   {16-20}      Power9;
    "eqv"        x(31, 284)  (RA, RS, RB)  [RC]   {}           Power8;
    "extsb"      x(31, 954)  (RA, RS)      [RC]   {16-20}      Power8;
    "extsh"      x(31, 922)  (RA, RS)      [RC]   {16-20}      Power8;
    "extsw"      x(31, 986)  (RA, RS)      [RC]   {16-20}      Power8;
    "nand"       x(31, 476)  (RA, RS, RB)  [RC]   {}           Power8;
    "nor"        x(31, 124)  (RA, RS, RB)  [RC]   {}           Power8;
    "or"         x(31, 444)  (RA, RS, RB)  [RC]   {}           Power8;
    "orc"        x(31, 412)  (RA, RS, RB)  [RC]   {}           Power8;
    "ori"        op(24)      (RA, RS, UI)  []     {}           Power8;
    "oris"       op(25)      (RA, RS, UI)  []     {}           Power8;
    "pdepd"      x(31, 156)  (RA, RS, RB)  []     {31}         Power10;
    "pextd"      x(31, 188)  (RA, RS, RB)  []     {31}         Power10;
    "popcntb"    x(31, 122)  (RA, RS)      []     {16-20, 31}  Power8;
    "popcntd"    x(31, 506)  (RA, RS)      []     {16-20, 31}  Power8;
    "popcntw"    x(31, 378)  (RA, RS)      []     {16-20, 31}  Power8;
    "prtyd"      x(31, 186)  (RA, RS)      []     {16-20, 31}  Power8;
    "prtyw"      x(31, 154)  (RA, RS)      []     {16-20, 31}  Power8;
    "xor"        x(31, 316)  (RA, RS, RB)  [RC]   {}           Power8;
    "xori"       op(26)      (RA, RS, UI)  []     {}           Power8;
    "xoris"      op(27)      (RA, RS, UI)  []     {}           Power8;
}

aliases! {
    // mnemonic  base    operands       flags  other fields
    "mr"         "or"    (RA, RS as s)  [RC]   {RB = s};
    "not"        "nor"   (RA, RS as s)  [RC]   {RB = s};
    "nop"        "ori"   ()             []     {RA = 0, RS = 0, UI = 0};
    "xnop"       "xori"  ()             []     {RA = 0, RS = 0, UI = 0};
    "exser"      "ori"   ()             []     {RA = 31, RS = 31, UI = 0}   Power9;
    "miso"       "or"    ()             []     {RA = 26, RS = 26, RB = 26};
    "yield"      "or"    ()             []     {RA = 27, RS = 27, RB = 27};
    "mdoio"      "or"    ()             []     {RA = 29, RS = 29, RB = 29};
    "mdoom"      "or"    ()             []     {RA = 30, RS = 30, RB = 30};
}
