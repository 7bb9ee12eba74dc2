//! Keywords. A scanner copies a word and then compares the copy, so no solver sees that the word must
//! be longer. Putting the constant where the word stands in the input needs no such insight.

use chaski_model::case::{Form, TestCase};

use super::{Mutator, pick};

const MAX_SEARCHED: usize = 512;

/// Some text that a run gave to a function, and the constant string that it gave with it.
pub(super) struct Word {
    pub found: Vec<u8>,
    pub wanted: Vec<u8>,
}

impl Mutator<'_, '_> {
    pub(super) fn replace_word(&mut self, case: &mut TestCase) -> Option<()> {
        let Word { found, wanted } = pick(self.rng, &self.operands.words)?;
        let (mut longest, mut places) = (1, Vec::new());
        for (id, object) in case.objects.iter_enumerated() {
            let is_bytes =
                object.form != Form::Value && object.bytes.len() == object.count as usize;
            for start in (0..object.bytes.len().min(MAX_SEARCHED)).filter(|_| is_bytes) {
                let pairs = object.bytes[start..].iter().zip(found);
                let length = pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
                if length > longest {
                    (longest, places) = (length, Vec::new());
                }
                places.extend((length == longest).then_some((id, start)));
            }
        }
        let &(id, start) = pick(self.rng, &places)?;
        let (shapes, object) = (self.lab.program.shapes(), &case.objects[id]);
        let is_paired = shapes.pairs(case).iter().any(|pair| pair.buffer == id && pair.start == 0);
        let count = object.count;
        let limit =
            if object.form == Form::Sized && !is_paired { count } else { shapes.max_count(object) };
        // Text that is compared in place goes on past its word.
        let replaced = if self.rng.u8(..3) == 0 { longest.min(wanted.len()) } else { longest };
        let object = &mut case.objects[id];
        object.bytes.splice(start..start + replaced, wanted.iter().copied());
        object.count = object.bytes.len() as u32;
        shapes.resize(object, if limit == count { count } else { object.count.min(limit) });
        shapes.adopt_length(case, id);
        Some(())
    }
}
