//! Markers that carry into the IR what it would lose: what an untyped pointer is taken to point to,
//! the use of a union's member, that an index is unsigned, and what `va_arg` is about to read.

use clang_sys::{CXType_Record, CXType_Void};

use crate::libclang::Type;
use crate::rewrite::Rewrite;
use crate::syntax::Body;
use crate::unit::TypeTable;

/// clang refuses a side effect in some places, such as the value of `[0 ... 3] =`.
pub const DECLARATIONS: &str = "__attribute__((__const__)) void *__chaski_view(unsigned, const volatile void *);\
    __attribute__((__const__)) __typeof__(sizeof 0) __chaski_unsigned_index(__typeof__(sizeof 0));\
    void __chaski_expect_variadic(unsigned);\n";

pub fn insert<'a>(body: &Body<'a>, types: &mut TypeTable<'a>, rewrite: &mut Rewrite) {
    // C++ would not convert what the first marker gives, and no test passes variadic arguments there.
    if rewrite.is_cxx {
        return;
    }
    for (operand, target) in &body.conversions {
        let viewed = pointee(*target);
        if reveals(pointee(operand.ty()), viewed) {
            let before = format!("__chaski_view({},(", types.intern(viewed).raw());
            rewrite.wrap(operand.span(), before, "))");
        }
    }
    // A member of a union takes no instruction, so nothing would show that `&p->member` needs an object.
    for pointer in &body.union_pointers {
        rewrite.wrap(pointer.span(), "((".to_owned(), ")+1-1)");
    }
    for index in &body.unsigned_indices {
        rewrite.wrap(index.span(), "__chaski_unsigned_index((".to_owned(), "))");
    }
    for read in &body.variadic_reads {
        let before = format!("(__chaski_expect_variadic({}),", types.intern(read.ty()).raw());
        rewrite.wrap(read.span(), before, ")");
    }
}

/// With its typedef name, if it has one.
fn pointee(pointer: Type) -> Type {
    let pointer = crate::unit::without_aliases(pointer);
    if pointer.is_array() { pointer.element() } else { pointer.pointee() }
}

/// Whether seeing a `from` as a `to` says more about the memory than was known.
fn reveals(from: Type, to: Type) -> bool {
    match (from.canonical().kind(), from.size(), to.size()) {
        (_, _, None) => false,
        (CXType_Void | CXType_Record, None, _) => true,
        (CXType_Record, known, size) => to.canonical().kind() == CXType_Record && size > known,
        _ => false,
    }
}
