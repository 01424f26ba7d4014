//! Binary floating point.

rows! {
    "float":
    // mnemonic  opcodes            operands                flags  reserved           level
    "fabs"       x(63, 264)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fadd"       a(63, 21)          (FRT, FRA, FRB)         [RC]   {21-25}            Power8;
    "fadds"      a(59, 21)          (FRT, FRA, FRB)         [RC]   {21-25}            Power8;
    "fcfid"      x(63, 846)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fcfids"     x(59, 846)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fcfidu"     x(63, 974)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fcfidus"    x(59, 974)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fcmpo"      x(63, 32)          (BF, FRA, FRB)          []     {9-10, 31}         Power8;
    "fcmpu"      x(63, 0)           (BF, FRA, FRB)          []     {9-10, 31}         Power8;
    "fcpsgn"     x(63, 8)           (FRT, FRA, FRB)         [RC]   {}                 Power8;
    "fctid"      x(63, 814)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fctidu"     x(63, 942)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fctiduz"    x(63, 943)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fctidz"     x(63, 815)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fctiw"      x(63, 14)          (FRT, FRB)              [RC]   {11-15}            Power8;
    "fctiwu"     x(63, 142)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fctiwuz"    x(63, 143)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fctiwz"     x(63, 15)          (FRT, FRB)              [RC]   {11-15}            Power8;
    "fdiv"       a(63, 18)          (FRT, FRA, FRB)         [RC]   {21-25}            Power8;
    "fdivs"      a(59, 18)          (FRT, FRA, FRB)         [RC]   {21-25}            Power8;
    "fmadd"      a(63, 29)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fmadds"     a(59, 29)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fmr"        x(63, 72)          (FRT, FRB)              [RC]   {11-15}            Power8;
    "fmrgew"     x(63, 966)         (FRT, FRA, FRB)         []     {31}               Power8;
    "fmrgow"     x(63, 838)         (FRT, FRA, FRB)         []     {31}               Power8;
    "fmsub"      a(63, 28)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fmsubs"     a(59, 28)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fmul"       a(63, 25)          (FRT, FRA, FRC)         [RC]   {16-20}            Power8;
    "fmuls"      a(59, 25)          (FRT, FRA, FRC)         [RC]   {16-20}            Power8;
    "fnabs"      x(63, 136)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "fneg"       x(63, 40)          (FRT, FRB)              [RC]   {11-15}            Power8;
    "fnmadd"     a(63, 31)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fnmadds"    a(59, 31)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fnmsub"     a(63, 30)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fnmsubs"    a(59, 30)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fre"        a(63, 24)          (FRT, FRB)              [RC]   {11-15, 21-25}     Power8;
    "fres"       a(59, 24)          (FRT, FRB)              [RC]   {11-15, 21-25}     Power8;
    "frim"       x(63, 488)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "frin"       x(63, 392)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "frip"       x(63, 456)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "friz"       x(63, 424)         (FRT, FRB)              [RC]   {11-15}            Power8;
    "frsp"       x(63, 12)          (FRT, FRB)              [RC]   {11-15}            Power8;
    "frsqrte"    a(63, 26)          (FRT, FRB)              [RC]   {11-15, 21-25}     Power8;
    "frsqrtes"   a(59, 26)          (FRT, FRB)              [RC]   {11-15, 21-25}     Power8;
    "fsel"       a(63, 23)          (FRT, FRA, FRC, FRB)    [RC]   {}                 Power8;
    "fsqrt"      a(63, 22)          (FRT, FRB)              [RC]   {11-15, 21-25}     Power8;
    "fsqrts"     a(59, 22)          (FRT, FRB)              [RC]   {11-15, 21-25}     Power8;
    "fsub"       a(63, 20)          (FRT, FRA, FRB)         [RC]   {21-25}            Power8;
    "fsubs"      a(59, 20)          (FRT, FRA, FRB)         [RC]   {21-25}            Power8;
    "ftdiv"      x(63, 128)         (BF, FRA, FRB)          []     {9-10, 31}         Power8;
    "ftsqrt"     x(63, 160)         (BF, FRB)               []     {9-15, 31}         Power8;
    "mcrfs"      x(63, 64)          (BF, BFA)               []     {9-10, 14-20, 31}  Power8;
    "mffs"       x(63, 583).eo(0)   (FRT)                   [RC]   {16-20}            Power8;
    "mffscdrn"   x(63, 583).eo(20)  (FRT, FRB)              []     {31}               Power9;
    "mffscdrni"  x(63, 583).eo(21)  (FRT, DRM)              []     {16-17, 31}        Power9;
    "mffsce"     x(63, 583).eo(1)   (FRT)                   []     {16-20, 31}        Power9;
    "mffscrn"    x(63, 583).eo(22)  (FRT, FRB)              []     {31}               Power9;
    "mffscrni"   x(63, 583).eo(23)  (FRT, RM)               []     {16-18, 31}        Power9;
    "mffsl"      x(63, 583).eo(24)  (FRT)                   []     {16-20, 31}        Power9;
    "mtfsb0"     x(63, 70)          (FPSCR_BT)              [RC]   {11-20}            Power8;
    "mtfsb1"     x(63, 38)          (FPSCR_BT)              [RC]   {11-20}            Power8;
    "mtfsf"      x(63, 711)         (FLM, FRB, L_FPSCR, W)  [RC]   {}                 Power8;
    "mtfsfi"     x(63, 134)         (FPSCR_BF, U, W)        [RC]   {9-14, 20}         Power8;
}
