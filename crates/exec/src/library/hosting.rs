//! Decides whether a unit's `main` is tested as a program, and which models that takes.

use chaski_ir::{Module, Symbol};
use chaski_model::case::is_hosted;
use chaski_model::types::{TypeKind, Types};
use chaski_model::unit::{Function, Unit};

use super::DEFINING_FILES;

/// With the name of a function, the model that replaces its stub.
pub(crate) const PREFIX: &str = "__hosted_";

/// Is in the module of every program, and of nothing else.
pub(crate) const MARK: &str = "__hosted_getenv";

/// Beside the hosted functions, what tells a command from firmware that merely prints.
const SIGNS: &str = "stdin stderr getchar getchar_unlocked gets scanf __isoc99_scanf \
    __isoc23_scanf perror environ";

/// The names to add to the undefined ones in [`super::source_for`]. `module` has its linked code,
/// and is for this machine.
pub fn hosted_models(unit: &Unit, module: &Module) -> Vec<&'static str> {
    let undefined = module.undefined_symbols();
    let has_sign = |name: &&str| is_hosted(name) || SIGNS.split_whitespace().any(|it| it == *name);
    let main = unit.function_named("main").filter(|_| unit.cxx.is_none());
    let main = main.map(|id| &unit.functions[id]);
    let is_command = main.is_some_and(|main| {
        main.is_defined
            && has_standard_form(&unit.types, main)
            && (!main.parameters.is_empty() || undefined.iter().any(has_sign))
    });
    // Natively, constructors run before a test has set anything up.
    let early = module.reachable(module.constructors.iter().copied().map(Symbol::Function));
    let has_sandbox =
        cfg!(all(target_os = "linux", target_arch = "x86_64")) && module.pointer_size.bits() == 64;
    if !is_command || !has_sandbox || early.iter().any(|it| is_hosted(module.name(*it))) {
        return Vec::new();
    }
    let model = |name| Some(*DEFINING_FILES.get_key_value(format!("{PREFIX}{name}").as_str())?.0);
    undefined.iter().filter_map(model).chain([MARK]).collect()
}

fn has_standard_form(types: &Types, main: &Function) -> bool {
    let is_int = |ty| types.signedness(ty).is_some() && types[ty].size == 4;
    let is_words = |ty| {
        let character = types.pointee(ty).and_then(|word| types.pointee(word));
        character.is_some_and(|character| types[character].size == 1)
    };
    (is_int(main.result) || types[main.result].kind == TypeKind::Void)
        && match &main.parameters[..] {
            [] => true,
            [count, lists @ ..] => {
                is_int(count.ty)
                    && (1..=2).contains(&lists.len())
                    && lists.iter().all(|list| is_words(list.ty))
            }
        }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_hosted_functions_are_those_with_a_model() {
        let modelled = DEFINING_FILES.keys().filter_map(|name| name.strip_prefix(PREFIX));
        let listed = chaski_model::case::HOSTED.split_whitespace();
        assert_eq!(BTreeSet::from_iter(modelled), BTreeSet::from_iter(listed));
    }
}
