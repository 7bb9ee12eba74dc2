//! Notes the expressions that get a marker.

use clang_sys::*;

use super::{Cursor, Reader, Twin, Type, is_constant};

impl<'a> Reader<'a, '_> {
    pub(super) fn note_address_of(&mut self, place: Cursor<'a>) {
        let [inner] = place.children()[..] else { return };
        let ty = inner.ty().canonical();
        let is_of_union =
            ty.kind() == CXType_Pointer && ty.pointee().declaration().kind() == CXCursor_UnionDecl;
        match place.kind() {
            CXCursor_ParenExpr => self.note_address_of(inner),
            CXCursor_MemberRefExpr if is_of_union && !is_constant(inner) => {
                self.body.union_pointers.push(inner)
            }
            // As in `&p->inner.member`, where that is of a union too.
            CXCursor_MemberRefExpr if ty.kind() == CXType_Record => self.note_address_of(inner),
            _ => {}
        }
    }

    pub(super) fn note_conversion(&mut self, conversion: Cursor<'a>, operand: Cursor<'a>) {
        let (from, to) = (operand.ty(), conversion.ty());
        let is_pointer = |ty: Type| ty.canonical().kind() == CXType_Pointer || ty.is_array();
        if is_pointer(to)
            && is_pointer(from)
            && from.bare().identity() != to.bare().identity()
            && !is_constant(operand)
        {
            self.body.conversions.push((operand, to));
        }
    }

    /// `operands` are those of a subscript or of a binary operator.
    pub(super) fn note_index(&mut self, operator: Cursor<'a>, operands: &[Twin<'a>]) {
        let is_pointer = |it: Cursor| it.ty().canonical().kind() == CXType_Pointer;
        let moves = [
            CXBinaryOperator_Add,
            CXBinaryOperator_Sub,
            CXBinaryOperator_AddAssign,
            CXBinaryOperator_SubAssign,
        ];
        let (pointer, index) = match operands {
            [a, b] if is_pointer(a.cursor) => (a.cursor, b.cursor),
            [a, b] if is_pointer(b.cursor) => (b.cursor, a.cursor),
            _ => return,
        };
        let is_unsigned =
            matches!(index.ty().canonical().kind(), CXType_UInt | CXType_ULong | CXType_ULongLong);
        if (operator.kind() == CXCursor_ArraySubscriptExpr
            || moves.contains(&operator.binary_operator()))
            && is_unsigned
            && index.ty().size() == pointer.ty().canonical().size()
            && !is_constant(index)
        {
            self.body.unsigned_indices.push(index);
        }
    }
}
