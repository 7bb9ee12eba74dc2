//! The clang flags that give the LLVM IR which the reader expects. They follow the user's flags.

/// For all code: unoptimised text, with the lifetimes of local variables marked.
pub const IR_FLAGS: &[&str] = &[
    "-O0",
    "-ffp-contract=off",
    "-S",
    "-emit-llvm",
    "-Xclang",
    "-disable-llvm-passes",
    "-Xclang",
    "-fsanitize-address-use-after-scope",
];

/// For the user's code: line tables, and traps for the undefined behaviour that leaves no other
/// trace in the IR.
///
/// What stays of `undefined` is `signed-integer-overflow`, `shift`, `float-cast-overflow`,
/// `array-bounds`, `vla-bound`, `bool`, `builtin` and, for C++, `enum` and `return`. They are chosen by subtraction because clang
/// ignores `-fwrapv` when the first is asked for by name. The lowering checks divisions itself.
pub const CHECK_FLAGS: &[&str] = &[
    "-gline-tables-only",
    "-fno-sanitize=all",
    "-fsanitize=undefined",
    "-fno-sanitize=alignment,function,integer-divide-by-zero,nonnull-attribute,null,\
     object-size,pointer-overflow,returns-nonnull-attribute,unreachable,vptr",
    "-fsanitize-trap=all",
];
