//! Transactional memory, which ISA 3.1 dropped and the assemblers keep.

rows! {
    "transaction":
    // mnemonic   opcodes            operands       flags  reserved       level
    "tabort."     x(31, 910).dot()   (RA)           []     {6-10, 16-20}  Power8;
    "tabortdc."   x(31, 814).dot()   (TO, RA, RB)   []     {}             Power8;
    "tabortdci."  x(31, 878).dot()   (TO, RA, SI5)  []     {}             Power8;
    "tabortwc."   x(31, 782).dot()   (TO, RA, RB)   []     {}             Power8;
    "tabortwci."  x(31, 846).dot()   (TO, RA, SI5)  []     {}             Power8;
    "tbegin."     x(31, 654).dot()   (R10)          []     {6-9, 11-20}   Power8;
    "tcheck"      x(31, 718)         (BF)           []     {9-20, 31}     Power8;
    "tend."       x(31, 686).dot()   (A6)           []     {7-20}         Power8;
    "trechkpt."   x(31, 1006).dot()  ()             []     {6-20}         Power8;
    "treclaim."   x(31, 942).dot()   (RA)           []     {6-10, 16-20}  Power8;
    "tsr."        x(31, 750).dot()   (L10)          []     {6-9, 11-20}   Power8;
}

aliases! {
    // mnemonic  base     operands  flags  other fields
    "tendall."   "tend."  ()        []     {A6 = 1};
    "tresume."   "tsr."   ()        []     {L10 = 1};
    "tsuspend."  "tsr."   ()        []     {L10 = 0};
}
