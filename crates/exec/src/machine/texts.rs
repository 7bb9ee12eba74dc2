//! Tells a tracer of the strings that a call may compare, be it `strcmp` or a function of the user's.

use super::State;
use crate::memory::Region;
use crate::trace::Tracer;

const MAX_BYTES: u64 = 32;
const MAX_ARGUMENTS: u32 = 4;

impl State<'_> {
    /// For the call that is about to be made.
    pub(super) fn report_texts(&self, arguments: u32, tracer: &mut impl Tracer) {
        let (mut constant, mut other) = (None, None);
        for address in (0..arguments.min(MAX_ARGUMENTS)).map(|it| self.argument(it)) {
            let is_constant = match self.memory.object(address).map(|slot| slot.region) {
                Some(Region::Data(_)) => self.memory.writable(address, 1).is_none(),
                Some(Region::Stack | Region::Heap | Region::Input(_)) => false,
                _ => continue,
            };
            let place = if is_constant { &mut constant } else { &mut other };
            *place = place.or_else(|| self.start_of_text(address));
        }
        if let Some((text, constant)) = other.zip(constant) {
            tracer.text_passed(text, constant);
        }
    }

    /// Up to a zero, or to what cannot be read. It is not empty.
    fn start_of_text(&self, address: u64) -> Option<&[u8]> {
        let is_character = |at: &u64| self.bytes_at(address + at, 1).is_some_and(|it| it != [0]);
        let length = (0..MAX_BYTES).take_while(is_character).count() as u64;
        self.bytes_at(address, length).filter(|text| !text.is_empty())
    }
}
