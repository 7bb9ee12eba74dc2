//! What the use of a pointer says about the input that it came from.

use chaski_model::case::{Form, ObjectId, Pointer, TestCase};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;
use chaski_model::types::TypeId;

use super::{Mode, State, Step, Stop, fault, stop};
use crate::code::{Compute, Site};
use crate::input::{Need, PointerSlot, Usage};
use crate::memory::{Region, may_be_undecided, same_object};
use crate::trace::{Redirection, Tracer};

impl State<'_> {
    /// The pointer that is stored at `place`, or null if that cannot be read.
    pub fn pointer_at(&self, place: u64) -> u64 {
        self.memory.widen(self.peek(place, self.memory.pointer_size.bytes()))
    }

    /// The same, if it is initialised.
    pub fn initialised_pointer_at(&self, place: u64) -> Option<u64> {
        self.bytes_at(place, self.memory.pointer_size.bytes()).map(|_| self.pointer_at(place))
    }

    /// Stops if `address` is an input pointer that has no target yet.
    #[inline(always)]
    pub(super) fn decide(&self, address: u64, usage: Usage) -> Step {
        if may_be_undecided(address)
            && let Some(Region::Undecided(object, offset)) =
                self.memory.object(address).map(|slot| slot.region)
        {
            return stop(Stop::Need(Need::Target { slot: PointerSlot { object, offset }, usage }));
        }
        Ok(())
    }

    /// Pointer arithmetic that starts from no object, or that leaves its object far behind.
    #[cold]
    pub(super) fn odd_offset(&self, base: u64, address: u64, case: &TestCase) -> Step {
        self.decide(base, Usage::Dereferenced)?;
        match self.memory.slot(base).region {
            // Whole programs may use the old `offsetof` idiom; a later access is still caught.
            _ if base == 0 && self.mode == Mode::WholeProgram => Ok(()),
            _ if base == 0 => fault(FaultKind::NullDereference),
            Region::Nowhere => Ok(()),
            _ if same_object(base, address) && may_be_undecided(base) => Ok(()),
            Region::Input(object) if case.objects[object].form == Form::Growing => {
                stop(Stop::Invalid)
            }
            _ => fault(FaultKind::InvalidPointerArithmetic),
        }
    }

    #[inline(always)]
    pub(super) fn relate_pointers<T: Tracer>(
        &mut self,
        site: Site,
        compute: &Compute,
        case: &TestCase,
        tracer: &mut T,
    ) -> Step {
        let (mut a, mut b) = (self.get(compute.a), self.get(compute.b));
        if compute.from_bits < 64 {
            (a, b) = (self.memory.widen(a), self.memory.widen(b));
        }
        let is_equality = matches!(compute.operator, Operator::Equal | Operator::NotEqual);
        let usage = if is_equality { Usage::Compared } else { Usage::Dereferenced };
        self.decide(a, usage)?;
        self.decide(b, usage)?;
        // A string of C++ asks whether its argument lies within it, and any order gives one answer.
        let is_idle = || self.context != 0 && self.program.unit().cxx.is_some();
        if !is_equality && !same_object(a, b) && a >> 32 != 0 && b >> 32 != 0 && !is_idle() {
            let (low, high) = if compute.operator == Operator::Sub { (b, a) } else { (a, b) };
            self.order_strangers(low, high, case)?;
        }
        if is_equality && !same_object(a, b) && a != 0 && b != 0 {
            self.depends_on_addresses |= self.may_be_adjacent(a, b) || self.may_be_adjacent(b, a);
        }
        if T::WANTS_POINTERS
            && a != b
            && let (Some(a), Some(b)) = (self.as_input_pointer(a), self.as_input_pointer(b))
        {
            tracer.pointers_compared(site, Redirection { from: a, to: b });
            tracer.pointers_compared(site, Redirection { from: b, to: a });
        }
        Ok(())
    }

    /// Natively, the end of one input may be the start of another.
    fn may_be_adjacent(&self, end: u64, start: u64) -> bool {
        let is_end = |(_, offset)| offset > 0 && offset == self.memory.slot(end).size;
        self.input_at(end).is_some_and(is_end) && self.input_at(start).is_some_and(|it| it.1 == 0)
    }

    /// C orders pointers only within one object. So two inputs that are ordered are one buffer.
    #[cold]
    fn order_strangers(&mut self, low: u64, high: u64, case: &TestCase) -> Step {
        let unpaired = |address| {
            let (object, offset) = self.input_at(address)?;
            matches!(case.objects[object].form, Form::Growing | Form::Text)
                .then_some((object, offset))
        };
        if self.mode == Mode::Exploring
            && let (Some(low), Some(high)) = (unpaired(low), unpaired(high))
            && self.program.shapes.can_merge(case, low.0, high.0)
        {
            return stop(Stop::Need(Need::Merge { low, high }));
        }
        self.depends_on_addresses = true;
        Ok(())
    }

    /// The input object that `address` is in, or just past, and the offset there.
    pub fn input_at(&self, address: u64) -> Option<(ObjectId, u32)> {
        let slot = self.memory.object(address)?;
        let Region::Input(object) = slot.region else { return None };
        let offset = u32::try_from(address.wrapping_sub(slot.base)).ok()?;
        (offset <= slot.size).then_some((object, offset))
    }

    /// How a test case would state this address, if it can.
    pub fn as_input_pointer(&self, address: u64) -> Option<Pointer> {
        if address == 0 {
            return Some(Pointer::Null);
        }
        match self.memory.object(address)?.region {
            Region::Input(_) => {
                self.input_at(address).map(|(object, offset)| Pointer::Object { object, offset })
            }
            Region::Function(function) => self.program.declaration(function).map(Pointer::Function),
            Region::Callback(script) => Some(Pointer::Callback(script)),
            Region::Stream(number) => self.environment.stream_content(number).map(Pointer::Stream),
            _ => None,
        }
    }

    /// The source casts `address` to a pointer to `pointee`, which gives an untyped input its type.
    pub(super) fn view(&self, address: u64, pointee: TypeId, case: &TestCase) -> Step {
        self.decide(address, Usage::Cast(pointee))?;
        if self.is_in_unknown_container(address, pointee, case) {
            return stop(Stop::Invalid);
        }
        if self.mode == Mode::Exploring
            && let Some((object, 0)) = self.input_at(address)
            && self.program.shapes.can_retype(&case.objects[object], pointee)
        {
            return stop(Stop::Need(Need::Retype { object, ty: pointee }));
        }
        Ok(())
    }

    /// Whether the code takes an input for a member of another struct, as `container_of` does. More
    /// elements before it would not be that struct.
    fn is_in_unknown_container(&self, address: u64, pointee: TypeId, case: &TestCase) -> bool {
        let types = &self.program.unit().types;
        self.memory.object(address).is_some_and(|slot| {
            matches!(slot.region, Region::Input(id) if self.mode == Mode::Exploring
                && address < slot.base
                && case.objects[id].form == Form::Growing
                && types.record(case.objects[id].element).is_some()
                && types.record(pointee).is_some()
                && !types.same(case.objects[id].element, pointee))
        })
    }
}
