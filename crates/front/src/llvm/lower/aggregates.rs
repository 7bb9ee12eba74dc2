//! Lowers the operations that take structs and vectors apart and put them together.

use std::ops::Range;

use chaski_ir::Value;
use chaski_model::scalar::Operator;

use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::syntax::Typed;
use crate::llvm::types::TypeRef;

impl<'a> Lowering<'a, '_> {
    pub fn extract_value(&mut self, aggregate: &Typed<'a>, path: &[u64]) -> Attempt<Parts> {
        let parts = self.parts(aggregate)?;
        Ok(parts[self.leaf_range(aggregate.ty, path)?].to_vec())
    }

    pub fn insert_value(
        &mut self,
        [whole, member]: &[Typed<'a>; 2],
        path: &[u64],
    ) -> Attempt<Parts> {
        let mut parts = self.parts(whole)?;
        parts.splice(self.leaf_range(whole.ty, path)?, self.parts(member)?);
        Ok(parts)
    }

    /// Which of a type's leaves belong to the member at the end of `path`.
    fn leaf_range(&self, mut ty: TypeRef, path: &[u64]) -> Attempt<Range<usize>> {
        let mut start = 0;
        for &index in path {
            if index >= self.types.member_count(ty) {
                return Err("a member that its type does not have".into());
            }
            for earlier in 0..index {
                start += self.types.leaves(self.types.member(ty, earlier)?.0)?.len();
            }
            ty = self.types.member(ty, index)?.0;
        }
        Ok(start..start + self.types.leaves(ty)?.len())
    }

    pub fn extract_element(&mut self, [vector, index]: &[Typed<'a>; 2]) -> Attempt<Parts> {
        let (lanes, index) = (self.lanes(vector)?, self.scalar(index)?);
        let mut chosen = *lanes.first().ok_or("an empty vector")?;
        for (place, &lane) in lanes.iter().enumerate().skip(1) {
            chosen = self.if_index_is(index, place, lane, chosen);
        }
        Ok(vec![chosen])
    }

    pub fn insert_element(&mut self, [vector, new, index]: &[Typed<'a>; 3]) -> Attempt<Parts> {
        let (lanes, new, index) = (self.lanes(vector)?, self.scalar(new)?, self.scalar(index)?);
        let lanes = lanes.into_iter().enumerate();
        Ok(lanes.map(|(place, old)| self.if_index_is(index, place, new, old)).collect())
    }

    fn if_index_is(&mut self, index: Value, place: usize, then: Value, otherwise: Value) -> Value {
        let is_here = self.builder.with_bits(Operator::Equal, index, place as u128);
        match self.builder.function.bits(is_here) {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.builder.select(is_here, then, otherwise),
        }
    }

    pub fn shuffle(&mut self, [first, second, order]: &[Typed<'a>; 3]) -> Attempt<Parts> {
        let lanes = [self.lanes(first)?, self.lanes(second)?].concat();
        let order = self.lanes(order)?;
        let pick = |index| {
            // A lane that is left undefined may be any.
            let index = self.builder.function.bits(index).unwrap_or(0);
            lanes.get(index as usize).copied().ok_or_else(|| "a lane that does not exist".into())
        };
        order.into_iter().map(pick).collect()
    }
}
