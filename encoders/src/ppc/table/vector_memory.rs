//! VMX and VSX loads and stores.

rows! {
    "vector-memory":
    // mnemonic  opcodes            operands        flags  reserved  level
    "lvebx"      x(31, 7)           (VRT, RA, RB)   []     {31}      Power8;
    "lvehx"      x(31, 39)          (VRT, RA, RB)   []     {31}      Power8;
    "lvewx"      x(31, 71)          (VRT, RA, RB)   []     {31}      Power8;
    "lvsl"       x(31, 6)           (VRT, RA, RB)   []     {31}      Power8;
    "lvsr"       x(31, 38)          (VRT, RA, RB)   []     {31}      Power8;
    "lvx"        x(31, 103)         (VRT, RA, RB)   []     {31}      Power8;
    "lvxl"       x(31, 359)         (VRT, RA, RB)   []     {31}      Power8;
    "lxsd"       ds(57, 2)          (VRT, DS, RA)   []     {}        Power9;
    "lxsdx"      x(31, 588)         (XT, RA, RB)    []     {}        Power8;
    "lxsibzx"    x(31, 781)         (XT, RA, RB)    []     {}        Power9;
    "lxsihzx"    x(31, 813)         (XT, RA, RB)    []     {}        Power9;
    "lxsiwax"    x(31, 76)          (XT, RA, RB)    []     {}        Power8;
    "lxsiwzx"    x(31, 12)          (XT, RA, RB)    []     {}        Power8;
    "lxssp"      ds(57, 3)          (VRT, DS, RA)   []     {}        Power9;
    "lxsspx"     x(31, 524)         (XT, RA, RB)    []     {}        Power8;
    "lxv"        dq(61, 1)          (XT28, DQ, RA)  []     {}        Power9;
    "lxvb16x"    x(31, 876)         (XT, RA, RB)    []     {}        Power9;
    "lxvd2x"     x(31, 844)         (XT, RA, RB)    []     {}        Power8;
    "lxvdsx"     x(31, 332)         (XT, RA, RB)    []     {}        Power8;
    "lxvh8x"     x(31, 812)         (XT, RA, RB)    []     {}        Power9;
    "lxvkq"      x(60, 360).eo(31)  (XT, UIM_KQ)    []     {}        Power10;
    "lxvl"       x(31, 269)         (XT, RA, RB)    []     {}        Power9;
    "lxvll"      x(31, 301)         (XT, RA, RB)    []     {}        Power9;
    "lxvp"       dq4(6, 0)          (XTP, DQ, RA)   []     {}        Power10;
    "lxvpx"      x(31, 333)         (XTP, RA, RB)   []     {31}      Power10;
    "lxvrbx"     x(31, 13)          (XT, RA, RB)    []     {}        Power10;
    "lxvrdx"     x(31, 109)         (XT, RA, RB)    []     {}        Power10;
    "lxvrhx"     x(31, 45)          (XT, RA, RB)    []     {}        Power10;
    "lxvrwx"     x(31, 77)          (XT, RA, RB)    []     {}        Power10;
    "lxvw4x"     x(31, 780)         (XT, RA, RB)    []     {}        Power8;
    "lxvwsx"     x(31, 364)         (XT, RA, RB)    []     {}        Power9;
    "lxvx"       x(31, 268)         (XT, RA, RB)    []     {}        Power9;
    "stvebx"     x(31, 135)         (VRS, RA, RB)   []     {31}      Power8;
    "stvehx"     x(31, 167)         (VRS, RA, RB)   []     {31}      Power8;
    "stvewx"     x(31, 199)         (VRS, RA, RB)   []     {31}      Power8;
    "stvx"       x(31, 231)         (VRS, RA, RB)   []     {31}      Power8;
    "stvxl"      x(31, 487)         (VRS, RA, RB)   []     {31}      Power8;
    "stxsd"      ds(61, 2)          (VRS, DS, RA)   []     {}        Power9;
    "stxsdx"     x(31, 716)         (XS, RA, RB)    []     {}        Power8;
    "stxsibx"    x(31, 909)         (XS, RA, RB)    []     {}        Power9;
    "stxsihx"    x(31, 941)         (XS, RA, RB)    []     {}        Power9;
    "stxsiwx"    x(31, 140)         (XS, RA, RB)    []     {}        Power8;
    "stxssp"     ds(61, 3)          (VRS, DS, RA)   []     {}        Power9;
    "stxsspx"    x(31, 652)         (XS, RA, RB)    []     {}        Power8;
    "stxv"       dq(61, 5)          (XS28, DQ, RA)  []     {}        Power9;
    "stxvb16x"   x(31, 1004)        (XS, RA, RB)    []     {}        Power9;
    "stxvd2x"    x(31, 972)         (XS, RA, RB)    []     {}        Power8;
    "stxvh8x"    x(31, 940)         (XS, RA, RB)    []     {}        Power9;
    "stxvl"      x(31, 397)         (XS, RA, RB)    []     {}        Power9;
    "stxvll"     x(31, 429)         (XS, RA, RB)    []     {}        Power9;
    "stxvp"      dq4(6, 1)          (XSP, DQ, RA)   []     {}        Power10;
    "stxvpx"     x(31, 461)         (XSP, RA, RB)   []     {31}      Power10;
    "stxvrbx"    x(31, 141)         (XS, RA, RB)    []     {}        Power10;
    "stxvrdx"    x(31, 237)         (XS, RA, RB)    []     {}        Power10;
    "stxvrhx"    x(31, 173)         (XS, RA, RB)    []     {}        Power10;
    "stxvrwx"    x(31, 205)         (XS, RA, RB)    []     {}        Power10;
    "stxvw4x"    x(31, 908)         (XS, RA, RB)    []     {}        Power8;
    "stxvx"      x(31, 396)         (XS, RA, RB)    []     {}        Power9;
}
