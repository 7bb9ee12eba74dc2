//! What C promises of the arguments of `main`, which tests must keep to like any precondition.

use chaski_model::hints::{Member, PointerReach};
use chaski_model::unit::Unit;

use super::Guard;

/// There is the program's name, then some other words, and then a null pointer.
const CODE: &str = "{ int count = *(int *)__chaski_arguments[0], at; \
    char **words = *(char ***)__chaski_arguments[1]; \
    if (count < 1 || count > 64) __chaski_reject(); \
    for (at = 0; at < count; at++) { char first = *(volatile char *)words[at]; } \
    if (words[count]) __chaski_reject(); }";

/// Gives the guard of `main`, if it takes arguments and the user has not described them.
pub fn guard_main(unit: &mut Unit) -> Option<Guard> {
    let (function, types) = (unit.function_named("main")?, &unit.types);
    let [count, words, ..] = &unit.functions[function].parameters[..] else { return None };
    let character = types.pointee(types.pointee(words.ty)?)?;
    if types[count.ty].size != 4 || types[character].size != 1 {
        return None;
    }
    let hint = unit.hints.pointers.entry(Member::Parameter(function, 1)).or_default();
    hint.reach.is_none().then(|| {
        // The count would leave no room for the null pointer.
        hint.reach = Some(PointerReach::Open);
        Guard::built_in(function, CODE)
    })
}
