//! VSX vector floating point.

rows! {
    "vsx-vector":
    // mnemonic    opcodes                                operands           flags   reserved    level
    "xvabsdp"      xs(60, 473)                            (XT, XB)           []      {11-15}     Power8;
    "xvabssp"      xs(60, 409)                            (XT, XB)           []      {11-15}     Power8;
    "xvadddp"      xx3(60, 96)                            (XT, XA, XB)       []      {}          Power8;
    "xvaddsp"      xx3(60, 64)                            (XT, XA, XB)       []      {}          Power8;
    "xvcmpeqdp"    xc(60, 99)                             (XT, XA, XB)       [RC21]  {}          Power8;
    "xvcmpeqsp"    xc(60, 67)                             (XT, XA, XB)       [RC21]  {}          Power8;
    "xvcmpgedp"    xc(60, 115)                            (XT, XA, XB)       [RC21]  {}          Power8;
    "xvcmpgesp"    xc(60, 83)                             (XT, XA, XB)       [RC21]  {}          Power8;
    "xvcmpgtdp"    xc(60, 107)                            (XT, XA, XB)       [RC21]  {}          Power8;
    "xvcmpgtsp"    xc(60, 75)                             (XT, XA, XB)       [RC21]  {}          Power8;
    "xvcpsgndp"    xx3(60, 240)                           (XT, XA, XB)       []      {}          Power8;
    "xvcpsgnsp"    xx3(60, 208)                           (XT, XA, XB)       []      {}          Power8;
    "xvcvbf16spn"  xs(60, 475).eo(16)                     (XT, XB)           []      {}          Power10;
    "xvcvdpsp"     xs(60, 393)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvdpsxds"   xs(60, 472)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvdpsxws"   xs(60, 216)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvdpuxds"   xs(60, 456)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvdpuxws"   xs(60, 200)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvhpsp"     xs(60, 475).eo(24)                     (XT, XB)           []      {}          Power9;
    "xvcvspbf16"   xs(60, 475).eo(17)                     (XT, XB)           []      {}          Power10;
    "xvcvspdp"     xs(60, 457)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvsphp"     xs(60, 475).eo(25)                     (XT, XB)           []      {}          Power9;
    "xvcvspsxds"   xs(60, 408)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvspsxws"   xs(60, 152)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvspuxds"   xs(60, 392)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvspuxws"   xs(60, 136)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvsxddp"    xs(60, 504)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvsxdsp"    xs(60, 440)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvsxwdp"    xs(60, 248)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvsxwsp"    xs(60, 184)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvuxddp"    xs(60, 488)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvuxdsp"    xs(60, 424)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvuxwdp"    xs(60, 232)                            (XT, XB)           []      {11-15}     Power8;
    "xvcvuxwsp"    xs(60, 168)                            (XT, XB)           []      {11-15}     Power8;
    "xvdivdp"      xx3(60, 120)                           (XT, XA, XB)       []      {}          Power8;
    "xvdivsp"      xx3(60, 88)                            (XT, XA, XB)       []      {}          Power8;
    "xviexpdp"     xx3(60, 248)                           (XT, XA, XB)       []      {}          Power9;
    "xviexpsp"     xx3(60, 216)                           (XT, XA, XB)       []      {}          Power9;
    "xvmaddadp"    xx3(60, 97)                            (XT, XA, XB)       []      {}          Power8;
    "xvmaddasp"    xx3(60, 65)                            (XT, XA, XB)       []      {}          Power8;
    "xvmaddmdp"    xx3(60, 105)                           (XT, XA, XB)       []      {}          Power8;
    "xvmaddmsp"    xx3(60, 73)                            (XT, XA, XB)       []      {}          Power8;
    "xvmaxdp"      xx3(60, 224)                           (XT, XA, XB)       []      {}          Power8;
    "xvmaxsp"      xx3(60, 192)                           (XT, XA, XB)       []      {}          Power8;
    "xvmindp"      xx3(60, 232)                           (XT, XA, XB)       []      {}          Power8;
    "xvminsp"      xx3(60, 200)                           (XT, XA, XB)       []      {}          Power8;
    "xvmsubadp"    xx3(60, 113)                           (XT, XA, XB)       []      {}          Power8;
    "xvmsubasp"    xx3(60, 81)                            (XT, XA, XB)       []      {}          Power8;
    "xvmsubmdp"    xx3(60, 121)                           (XT, XA, XB)       []      {}          Power8;
    "xvmsubmsp"    xx3(60, 89)                            (XT, XA, XB)       []      {}          Power8;
    "xvmuldp"      xx3(60, 112)                           (XT, XA, XB)       []      {}          Power8;
    "xvmulsp"      xx3(60, 80)                            (XT, XA, XB)       []      {}          Power8;
    "xvnabsdp"     xs(60, 489)                            (XT, XB)           []      {11-15}     Power8;
    "xvnabssp"     xs(60, 425)                            (XT, XB)           []      {11-15}     Power8;
    "xvnegdp"      xs(60, 505)                            (XT, XB)           []      {11-15}     Power8;
    "xvnegsp"      xs(60, 441)                            (XT, XB)           []      {11-15}     Power8;
    "xvnmaddadp"   xx3(60, 225)                           (XT, XA, XB)       []      {}          Power8;
    "xvnmaddasp"   xx3(60, 193)                           (XT, XA, XB)       []      {}          Power8;
    "xvnmaddmdp"   xx3(60, 233)                           (XT, XA, XB)       []      {}          Power8;
    "xvnmaddmsp"   xx3(60, 201)                           (XT, XA, XB)       []      {}          Power8;
    "xvnmsubadp"   xx3(60, 241)                           (XT, XA, XB)       []      {}          Power8;
    "xvnmsubasp"   xx3(60, 209)                           (XT, XA, XB)       []      {}          Power8;
    "xvnmsubmdp"   xx3(60, 249)                           (XT, XA, XB)       []      {}          Power8;
    "xvnmsubmsp"   xx3(60, 217)                           (XT, XA, XB)       []      {}          Power8;
    "xvrdpi"       xs(60, 201)                            (XT, XB)           []      {11-15}     Power8;
    "xvrdpic"      xs(60, 235)                            (XT, XB)           []      {11-15}     Power8;
    "xvrdpim"      xs(60, 249)                            (XT, XB)           []      {11-15}     Power8;
    "xvrdpip"      xs(60, 233)                            (XT, XB)           []      {11-15}     Power8;
    "xvrdpiz"      xs(60, 217)                            (XT, XB)           []      {11-15}     Power8;
    "xvredp"       xs(60, 218)                            (XT, XB)           []      {11-15}     Power8;
    "xvresp"       xs(60, 154)                            (XT, XB)           []      {11-15}     Power8;
    "xvrspi"       xs(60, 137)                            (XT, XB)           []      {11-15}     Power8;
    "xvrspic"      xs(60, 171)                            (XT, XB)           []      {11-15}     Power8;
    "xvrspim"      xs(60, 185)                            (XT, XB)           []      {11-15}     Power8;
    "xvrspip"      xs(60, 169)                            (XT, XB)           []      {11-15}     Power8;
    "xvrspiz"      xs(60, 153)                            (XT, XB)           []      {11-15}     Power8;
    "xvrsqrtedp"   xs(60, 202)                            (XT, XB)           []      {11-15}     Power8;
    "xvrsqrtesp"   xs(60, 138)                            (XT, XB)           []      {11-15}     Power8;
    "xvsqrtdp"     xs(60, 203)                            (XT, XB)           []      {11-15}     Power8;
    "xvsqrtsp"     xs(60, 139)                            (XT, XB)           []      {11-15}     Power8;
    "xvsubdp"      xx3(60, 104)                           (XT, XA, XB)       []      {}          Power8;
    "xvsubsp"      xx3(60, 72)                            (XT, XA, XB)       []      {}          Power8;
    "xvtdivdp"     xx3(60, 125)                           (BF, XA, XB)       []      {9-10, 31}  Power8;
    "xvtdivsp"     xx3(60, 93)                            (BF, XA, XB)       []      {9-10, 31}  Power8;
    "xvtlsbb"      xs(60, 475).eo(2)                      (BF, XB)           []      {9-10, 31}  Power10;
    "xvtsqrtdp"    xs(60, 234)                            (BF, XB)           []      {9-15, 31}  Power8;
    "xvtsqrtsp"    xs(60, 170)                            (BF, XB)           []      {9-15, 31}  Power8;
    "xvtstdcdp"    op(60).and(21, 24, 15).and(26, 28, 5)  (XT, XB, DCMX_XV)  []      {}          Power9;
    "xvtstdcsp"    op(60).and(21, 24, 13).and(26, 28, 5)  (XT, XB, DCMX_XV)  []      {}          Power9;
    "xvxexpdp"     xs(60, 475).eo(0)                      (XT, XB)           []      {}          Power9;
    "xvxexpsp"     xs(60, 475).eo(8)                      (XT, XB)           []      {}          Power9;
    "xvxsigdp"     xs(60, 475).eo(1)                      (XT, XB)           []      {}          Power9;
    "xvxsigsp"     xs(60, 475).eo(9)                      (XT, XB)           []      {}          Power9;
}

aliases! {
    // mnemonic  base         operands       flags  other fields
    "xvmovdp"    "xvcpsgndp"  (XT, XB as b)  []     {XA = b};
    "xvmovsp"    "xvcpsgnsp"  (XT, XB as b)  []     {XA = b};
}
