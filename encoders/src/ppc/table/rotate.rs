//! Fixed-point rotates and shifts.

rows! {
    "rotate":
    // mnemonic  opcodes      operands              flags  reserved  level
    "extswsli"   xs(31, 445)  (RA, RS, SH6)         [RC]   {}        Power9;
    "rldcl"      mds(30, 8)   (RA, RS, RB, MB6)     [RC]   {}        Power8;
    "rldcr"      mds(30, 9)   (RA, RS, RB, ME6)     [RC]   {}        Power8;
    "rldic"      md(30, 2)    (RA, RS, SH6, MB6)    [RC]   {}        Power8;
    "rldicl"     md(30, 0)    (RA, RS, SH6, MB6)    [RC]   {}        Power8;
    "rldicr"     md(30, 1)    (RA, RS, SH6, ME6)    [RC]   {}        Power8;
    "rldimi"     md(30, 3)    (RA, RS, SH6, MB6)    [RC]   {}        Power8;
    "rlwimi"     op(20)       (RA, RS, SH, MB, ME)  [RC]   {}        Power8;
    "rlwinm"     op(21)       (RA, RS, SH, MB, ME)  [RC]   {}        Power8;
    "rlwnm"      op(23)       (RA, RS, RB, MB, ME)  [RC]   {}        Power8;
    "sld"        x(31, 27)    (RA, RS, RB)          [RC]   {}        Power8;
    "slw"        x(31, 24)    (RA, RS, RB)          [RC]   {}        Power8;
    "srad"       x(31, 794)   (RA, RS, RB)          [RC]   {}        Power8;
    "sradi"      xs(31, 413)  (RA, RS, SH6)         [RC]   {}        Power8;
    "sraw"       x(31, 792)   (RA, RS, RB)          [RC]   {}        Power8;
    "srawi"      x(31, 824)   (RA, RS, SH)          [RC]   {}        Power8;
    "srd"        x(31, 539)   (RA, RS, RB)          [RC]   {}        Power8;
    "srw"        x(31, 536)   (RA, RS, RB)          [RC]   {}        Power8;
}

aliases! {
    // mnemonic  base      operands                      flags  other fields
    "rotlw"      "rlwnm"   (RA, RS, RB)                  [RC]   {MB = 0, ME = 31};
    "rotlwi"     "rlwinm"  (RA, RS, SH)                  [RC]   {MB = 0, ME = 31};
    "rotrwi"     "rlwinm"  (RA, RS, N31 as n)            [RC]   {SH = 32 - n, MB = 0, ME = 31};
    "clrlwi"     "rlwinm"  (RA, RS, MB)                  [RC]   {SH = 0, ME = 31};
    "clrrwi"     "rlwinm"  (RA, RS, N31 as n)            [RC]   {SH = 0, MB = 0, ME = 31 - n};
    "slwi"       "rlwinm"  (RA, RS, SH as n)             [RC]   {MB = 0, ME = 31 - n};
    "srwi"       "rlwinm"  (RA, RS, MB as n)             [RC]   {SH = 32 - n, ME = 31};
    "extlwi"     "rlwinm"  (RA, RS, N32 as n, SH)        [RC]   {MB = 0, ME = n - 1};
    "extrwi"     "rlwinm"  (RA, RS, N31 as n, B31 as b)  [RC]   {SH = b + n, MB = 32 - n, ME = 31};
    "inslwi"     "rlwimi"  (RA, RS, N32 as n, MB as b)   [RC]   {SH = 32 - b, ME = b + n - 1};
    "insrwi"     "rlwimi"  (RA, RS, N32 as n, MB as b)   [RC]   {SH = 32 - b - n, ME = b + n - 1};
    "clrlslwi"   "rlwinm"  (RA, RS, B31 as b, SH as n)   [RC]   {MB = b - n, ME = 31 - n};
    "rotld"      "rldcl"   (RA, RS, RB)                  [RC]   {MB6 = 0};
    "rotldi"     "rldicl"  (RA, RS, SH6)                 [RC]   {MB6 = 0};
    "rotrdi"     "rldicl"  (RA, RS, N63 as n)            [RC]   {SH6 = 64 - n, MB6 = 0};
    "clrldi"     "rldicl"  (RA, RS, MB6)                 [RC]   {SH6 = 0};
    "clrrdi"     "rldicr"  (RA, RS, N63 as n)            [RC]   {SH6 = 0, ME6 = 63 - n};
    "sldi"       "rldicr"  (RA, RS, SH6 as n)            [RC]   {ME6 = 63 - n};
    "srdi"       "rldicl"  (RA, RS, MB6 as n)            [RC]   {SH6 = 64 - n};
    "extldi"     "rldicr"  (RA, RS, N64 as n, SH6)       [RC]   {ME6 = n - 1};
    "extrdi"     "rldicl"  (RA, RS, N63 as n, B63 as b)  [RC]   {SH6 = b + n, MB6 = 64 - n};
    "insrdi"     "rldimi"  (RA, RS, N64 as n, MB6 as b)  [RC]   {SH6 = 64 - b - n};
    "clrlsldi"   "rldic"   (RA, RS, B63 as b, SH6 as n)  [RC]   {MB6 = b - n};
    // The same names, with one mask in the place of its first and last bit.
    "rlwimi"     "rlwimi"  (RA, RS, SH, MASK as mask)    [RC]   {MB = first(mask), ME = last(mask)};
    "rlwinm"     "rlwinm"  (RA, RS, SH, MASK as mask)    [RC]   {MB = first(mask), ME = last(mask)};
    "rlwnm"      "rlwnm"   (RA, RS, RB, MASK as mask)    [RC]   {MB = first(mask), ME = last(mask)};
}

/// The first bit of a run of ones, which may wrap around: a one that follows a zero.
fn first(mask: i64) -> i64 {
    let mask = mask as u32;
    (mask & !mask.rotate_right(1)).leading_zeros().into()
}

/// The last bit of the run: a one that a zero follows.
fn last(mask: i64) -> i64 {
    let mask = mask as u32;
    31 - i64::from((mask & !mask.rotate_left(1)).trailing_zeros())
}
