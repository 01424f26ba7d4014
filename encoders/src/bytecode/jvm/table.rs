//! The opcodes of the Java Virtual Machine Specification, chapter 7.

use Layout::*;

/// What follows an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Nothing.
    Bare,
    /// A signed byte.
    Byte,
    /// A signed 16-bit number.
    Short,
    /// A local's number: 8 bits, or 16 after `wide`.
    Local,
    /// A local's number and a signed amount: 8 bits each, or 16 after `wide`.
    Increment,
    /// An 8-bit index into the constant pool.
    NarrowConstant,
    /// A 16-bit index into the constant pool.
    Constant,
    /// A 16-bit index into the constant pool, and two redundant bytes.
    Call,
    /// A 16-bit index into the constant pool, and a count of dimensions.
    Dimensions,
    /// The code of a primitive type.
    ArrayType,
    /// A 16-bit displacement.
    Branch,
    /// A 32-bit displacement.
    FarBranch,
    /// Padding, the default, the first and last key, and a displacement for each key.
    TableSwitch,
    /// Padding, the default, a count, and that many pairs of key and displacement.
    LookupSwitch,
    /// An instruction on a local, with its operands doubled in size.
    Wide,
}

/// Opcodes that are kept for debuggers and implementations. They have names, but no class file holds them.
pub const RESERVED: [(u8, &str); 3] = [(0xca, "breakpoint"), (0xfe, "impdep1"), (0xff, "impdep2")];

/// Every opcode that a class file may hold, in order and without gaps.
#[rustfmt::skip]
pub static OPCODES: [(u8, &str, Layout); 202] = [
    // Constants
    (0x00, "nop", Bare),                  (0x01, "aconst_null", Bare),
    (0x02, "iconst_m1", Bare),            (0x03, "iconst_0", Bare),
    (0x04, "iconst_1", Bare),             (0x05, "iconst_2", Bare),
    (0x06, "iconst_3", Bare),             (0x07, "iconst_4", Bare),
    (0x08, "iconst_5", Bare),             (0x09, "lconst_0", Bare),
    (0x0a, "lconst_1", Bare),             (0x0b, "fconst_0", Bare),
    (0x0c, "fconst_1", Bare),             (0x0d, "fconst_2", Bare),
    (0x0e, "dconst_0", Bare),             (0x0f, "dconst_1", Bare),
    (0x10, "bipush", Byte),               (0x11, "sipush", Short),
    (0x12, "ldc", NarrowConstant),        (0x13, "ldc_w", Constant),
    (0x14, "ldc2_w", Constant),
    // Loads
    (0x15, "iload", Local),               (0x16, "lload", Local),
    (0x17, "fload", Local),               (0x18, "dload", Local),
    (0x19, "aload", Local),               (0x1a, "iload_0", Bare),
    (0x1b, "iload_1", Bare),              (0x1c, "iload_2", Bare),
    (0x1d, "iload_3", Bare),              (0x1e, "lload_0", Bare),
    (0x1f, "lload_1", Bare),              (0x20, "lload_2", Bare),
    (0x21, "lload_3", Bare),              (0x22, "fload_0", Bare),
    (0x23, "fload_1", Bare),              (0x24, "fload_2", Bare),
    (0x25, "fload_3", Bare),              (0x26, "dload_0", Bare),
    (0x27, "dload_1", Bare),              (0x28, "dload_2", Bare),
    (0x29, "dload_3", Bare),              (0x2a, "aload_0", Bare),
    (0x2b, "aload_1", Bare),              (0x2c, "aload_2", Bare),
    (0x2d, "aload_3", Bare),              (0x2e, "iaload", Bare),
    (0x2f, "laload", Bare),               (0x30, "faload", Bare),
    (0x31, "daload", Bare),               (0x32, "aaload", Bare),
    (0x33, "baload", Bare),               (0x34, "caload", Bare),
    (0x35, "saload", Bare),
    // Stores
    (0x36, "istore", Local),              (0x37, "lstore", Local),
    (0x38, "fstore", Local),              (0x39, "dstore", Local),
    (0x3a, "astore", Local),              (0x3b, "istore_0", Bare),
    (0x3c, "istore_1", Bare),             (0x3d, "istore_2", Bare),
    (0x3e, "istore_3", Bare),             (0x3f, "lstore_0", Bare),
    (0x40, "lstore_1", Bare),             (0x41, "lstore_2", Bare),
    (0x42, "lstore_3", Bare),             (0x43, "fstore_0", Bare),
    (0x44, "fstore_1", Bare),             (0x45, "fstore_2", Bare),
    (0x46, "fstore_3", Bare),             (0x47, "dstore_0", Bare),
    (0x48, "dstore_1", Bare),             (0x49, "dstore_2", Bare),
    (0x4a, "dstore_3", Bare),             (0x4b, "astore_0", Bare),
    (0x4c, "astore_1", Bare),             (0x4d, "astore_2", Bare),
    (0x4e, "astore_3", Bare),             (0x4f, "iastore", Bare),
    (0x50, "lastore", Bare),              (0x51, "fastore", Bare),
    (0x52, "dastore", Bare),              (0x53, "aastore", Bare),
    (0x54, "bastore", Bare),              (0x55, "castore", Bare),
    (0x56, "sastore", Bare),
    // Stack
    (0x57, "pop", Bare),                  (0x58, "pop2", Bare),
    (0x59, "dup", Bare),                  (0x5a, "dup_x1", Bare),
    (0x5b, "dup_x2", Bare),               (0x5c, "dup2", Bare),
    (0x5d, "dup2_x1", Bare),              (0x5e, "dup2_x2", Bare),
    (0x5f, "swap", Bare),
    // Arithmetic
    (0x60, "iadd", Bare),                 (0x61, "ladd", Bare),
    (0x62, "fadd", Bare),                 (0x63, "dadd", Bare),
    (0x64, "isub", Bare),                 (0x65, "lsub", Bare),
    (0x66, "fsub", Bare),                 (0x67, "dsub", Bare),
    (0x68, "imul", Bare),                 (0x69, "lmul", Bare),
    (0x6a, "fmul", Bare),                 (0x6b, "dmul", Bare),
    (0x6c, "idiv", Bare),                 (0x6d, "ldiv", Bare),
    (0x6e, "fdiv", Bare),                 (0x6f, "ddiv", Bare),
    (0x70, "irem", Bare),                 (0x71, "lrem", Bare),
    (0x72, "frem", Bare),                 (0x73, "drem", Bare),
    (0x74, "ineg", Bare),                 (0x75, "lneg", Bare),
    (0x76, "fneg", Bare),                 (0x77, "dneg", Bare),
    (0x78, "ishl", Bare),                 (0x79, "lshl", Bare),
    (0x7a, "ishr", Bare),                 (0x7b, "lshr", Bare),
    (0x7c, "iushr", Bare),                (0x7d, "lushr", Bare),
    (0x7e, "iand", Bare),                 (0x7f, "land", Bare),
    (0x80, "ior", Bare),                  (0x81, "lor", Bare),
    (0x82, "ixor", Bare),                 (0x83, "lxor", Bare),
    (0x84, "iinc", Increment),
    // Conversions
    (0x85, "i2l", Bare),                  (0x86, "i2f", Bare),
    (0x87, "i2d", Bare),                  (0x88, "l2i", Bare),
    (0x89, "l2f", Bare),                  (0x8a, "l2d", Bare),
    (0x8b, "f2i", Bare),                  (0x8c, "f2l", Bare),
    (0x8d, "f2d", Bare),                  (0x8e, "d2i", Bare),
    (0x8f, "d2l", Bare),                  (0x90, "d2f", Bare),
    (0x91, "i2b", Bare),                  (0x92, "i2c", Bare),
    (0x93, "i2s", Bare),
    // Comparisons
    (0x94, "lcmp", Bare),                 (0x95, "fcmpl", Bare),
    (0x96, "fcmpg", Bare),                (0x97, "dcmpl", Bare),
    (0x98, "dcmpg", Bare),                (0x99, "ifeq", Branch),
    (0x9a, "ifne", Branch),               (0x9b, "iflt", Branch),
    (0x9c, "ifge", Branch),               (0x9d, "ifgt", Branch),
    (0x9e, "ifle", Branch),               (0x9f, "if_icmpeq", Branch),
    (0xa0, "if_icmpne", Branch),          (0xa1, "if_icmplt", Branch),
    (0xa2, "if_icmpge", Branch),          (0xa3, "if_icmpgt", Branch),
    (0xa4, "if_icmple", Branch),          (0xa5, "if_acmpeq", Branch),
    (0xa6, "if_acmpne", Branch),
    // Control
    (0xa7, "goto", Branch),               (0xa8, "jsr", Branch),
    (0xa9, "ret", Local),                 (0xaa, "tableswitch", TableSwitch),
    (0xab, "lookupswitch", LookupSwitch), (0xac, "ireturn", Bare),
    (0xad, "lreturn", Bare),              (0xae, "freturn", Bare),
    (0xaf, "dreturn", Bare),              (0xb0, "areturn", Bare),
    (0xb1, "return", Bare),
    // References
    (0xb2, "getstatic", Constant),        (0xb3, "putstatic", Constant),
    (0xb4, "getfield", Constant),         (0xb5, "putfield", Constant),
    (0xb6, "invokevirtual", Constant),    (0xb7, "invokespecial", Constant),
    (0xb8, "invokestatic", Constant),     (0xb9, "invokeinterface", Call),
    (0xba, "invokedynamic", Call),        (0xbb, "new", Constant),
    (0xbc, "newarray", ArrayType),        (0xbd, "anewarray", Constant),
    (0xbe, "arraylength", Bare),          (0xbf, "athrow", Bare),
    (0xc0, "checkcast", Constant),        (0xc1, "instanceof", Constant),
    (0xc2, "monitorenter", Bare),         (0xc3, "monitorexit", Bare),
    // Extended
    (0xc4, "wide", Wide),                 (0xc5, "multianewarray", Dimensions),
    (0xc6, "ifnull", Branch),             (0xc7, "ifnonnull", Branch),
    (0xc8, "goto_w", FarBranch),          (0xc9, "jsr_w", FarBranch),
];
