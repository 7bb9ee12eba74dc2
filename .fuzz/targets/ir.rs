//! Any text is read as LLVM IR or refused.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    drop(chaski_front::llvm::lower(text, chaski_ir::Origin::Unit));
});
