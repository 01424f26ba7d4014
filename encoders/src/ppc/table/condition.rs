//! The condition register: its logic, moves and selects.

rows! {
    "condition":
    // mnemonic  opcodes                    operands          flags  reserved           level
    "crand"      x(19, 257)                 (BT, BA, BB)      []     {31}               Power8;
    "crandc"     x(19, 129)                 (BT, BA, BB)      []     {31}               Power8;
    "creqv"      x(19, 289)                 (BT, BA, BB)      []     {31}               Power8;
    "crnand"     x(19, 225)                 (BT, BA, BB)      []     {31}               Power8;
    "crnor"      x(19, 33)                  (BT, BA, BB)      []     {31}               Power8;
    "cror"       x(19, 449)                 (BT, BA, BB)      []     {31}               Power8;
    "crorc"      x(19, 417)                 (BT, BA, BB)      []     {31}               Power8;
    "crxor"      x(19, 193)                 (BT, BA, BB)      []     {31}               Power8;
    "isel"       a(31, 15)                  (RT, RA, RB, BC)  []     {31}               Power8;
    "mcrf"       x(19, 0)                   (BF, BFA)         []     {9-10, 14-20, 31}  Power8;
    "mcrxrx"     x(31, 576)                 (BF)              []     {9-20, 31}         Power9;
    "mfcr"       x(31, 19).and(11, 11, 0)   (RT)              []     {12-20, 31}        Power8;
    "mfocrf"     x(31, 19).and(11, 11, 1)   (RT, FXM1)        []     {20, 31}           Power8;
    "mtcrf"      x(31, 144).and(11, 11, 0)  (FXM, RS)         []     {20, 31}           Power8;
    "mtocrf"     x(31, 144).and(11, 11, 1)  (FXM1, RS)        []     {20, 31}           Power8;
    "setb"       x(31, 128)                 (RT, BFA)         []     {14-20, 31}        Power9;
    "setbc"      x(31, 384)                 (RT, BI)          []     {16-20, 31}        Power10;
    "setbcr"     x(31, 416)                 (RT, BI)          []     {16-20, 31}        Power10;
    "setnbc"     x(31, 448)                 (RT, BI)          []     {16-20, 31}        Power10;
    "setnbcr"    x(31, 480)                 (RT, BI)          []     {16-20, 31}        Power10;
}

aliases! {
    // mnemonic  base      operands       flags  other fields
    "crset"      "creqv"   (BT as t)      []     {BA = t, BB = t};
    "crclr"      "crxor"   (BT as t)      []     {BA = t, BB = t};
    "crmove"     "cror"    (BT, BA as a)  []     {BB = a};
    "crnot"      "crnor"   (BT, BA as a)  []     {BB = a};
    "isellt"     "isel"    (RT, RA, RB)   []     {BC = 0};
    "iselgt"     "isel"    (RT, RA, RB)   []     {BC = 1};
    "iseleq"     "isel"    (RT, RA, RB)   []     {BC = 2};
    "mtcr"       "mtcrf"   (RS)           []     {FXM = 255};
    "mfcr"       "mfocrf"  (RT, FXM1)     []     {};
}
