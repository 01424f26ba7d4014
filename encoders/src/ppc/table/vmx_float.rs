//! VMX floating point.

rows! {
    "vmx-float":
    // mnemonic  opcodes      operands              flags   reserved  level
    "vaddfp"     vx(4, 10)    (VRT, VRA, VRB)       []      {}        Power8;
    "vcfsx"      vx(4, 842)   (VRT, VRB, UIM5)      []      {}        Power8;
    "vcfux"      vx(4, 778)   (VRT, VRB, UIM5)      []      {}        Power8;
    "vcmpbfp"    vc(4, 966)   (VRT, VRA, VRB)       [RC21]  {}        Power8;
    "vcmpeqfp"   vc(4, 198)   (VRT, VRA, VRB)       [RC21]  {}        Power8;
    "vcmpgefp"   vc(4, 454)   (VRT, VRA, VRB)       [RC21]  {}        Power8;
    "vcmpgtfp"   vc(4, 710)   (VRT, VRA, VRB)       [RC21]  {}        Power8;
    "vctsxs"     vx(4, 970)   (VRT, VRB, UIM5)      []      {}        Power8;
    "vctuxs"     vx(4, 906)   (VRT, VRB, UIM5)      []      {}        Power8;
    "vexptefp"   vx(4, 394)   (VRT, VRB)            []      {11-15}   Power8;
    "vlogefp"    vx(4, 458)   (VRT, VRB)            []      {11-15}   Power8;
    "vmaddfp"    va(4, 46)    (VRT, VRA, VRC, VRB)  []      {}        Power8;
    "vmaxfp"     vx(4, 1034)  (VRT, VRA, VRB)       []      {}        Power8;
    "vminfp"     vx(4, 1098)  (VRT, VRA, VRB)       []      {}        Power8;
    "vnmsubfp"   va(4, 47)    (VRT, VRA, VRC, VRB)  []      {}        Power8;
    "vrefp"      vx(4, 266)   (VRT, VRB)            []      {11-15}   Power8;
    "vrfim"      vx(4, 714)   (VRT, VRB)            []      {11-15}   Power8;
    "vrfin"      vx(4, 522)   (VRT, VRB)            []      {11-15}   Power8;
    "vrfip"      vx(4, 650)   (VRT, VRB)            []      {11-15}   Power8;
    "vrfiz"      vx(4, 586)   (VRT, VRB)            []      {11-15}   Power8;
    "vrsqrtefp"  vx(4, 330)   (VRT, VRB)            []      {11-15}   Power8;
    "vsubfp"     vx(4, 74)    (VRT, VRA, VRB)       []      {}        Power8;
}

aliases! {
    // mnemonic  base      operands          flags  other fields
    "vcfpsxws"   "vctsxs"  (VRT, VRB, UIM5)  []     {};
    "vcfpuxws"   "vctuxs"  (VRT, VRB, UIM5)  []     {};
    "vcsxwfp"    "vcfsx"   (VRT, VRB, UIM5)  []     {};
    "vcuxwfp"    "vcfux"   (VRT, VRB, UIM5)  []     {};
}
