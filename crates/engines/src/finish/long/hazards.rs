//! What the part of a run that the interpreter has not seen may get to.

use chaski_exec::Program;
use chaski_ir::{Constant, Kind, Origin, Symbol};
use chaski_model::case::{Pointer, TestCase};

/// The interpreter stops at these, where a native run may go on.
const MARKS: [&str; 2] = ["__chaski_reject", "__chaski_assertion_failed"];

/// The front end leaves a constant of this name, and then the function's, for each function that
/// uses `__FILE__` or its kin.
const BUILD_MARK: &str = "__chaski_build_mark.";

#[derive(Default)]
pub(super) struct Hazards {
    /// Something that no sanitizer watches, and that may act on the machine, hide a fault, or
    /// differ in the user's build.
    pub unseen: Option<String>,
    /// Its floats may then differ in their last bits from one machine to another.
    pub uses_library: bool,
}

impl Hazards {
    pub fn of(program: &Program, case: &TestCase) -> Self {
        let (module, mut hazards) = (program.module(), Self::default());
        let pointers = case.objects.iter().flat_map(|object| &object.pointers);
        let passed = pointers.filter_map(|(_, pointer)| match pointer {
            Pointer::Function(function) => Some(*function),
            _ => None,
        });
        let set_up = program.unit().hints.set_up.iter().copied();
        let roots = case.calls.iter().map(|call| call.function).chain(passed).chain(set_up);
        let varying_by_build =
            Vec::from_iter(module.data.iter().filter_map(|it| it.name.strip_prefix(BUILD_MARK)));
        for id in roots.flat_map(|root| program.reach(root, usize::MAX).functions) {
            let function = &module.functions[id];
            if varying_by_build.contains(&function.name.as_str()) {
                let what = "`__FILE__`, `__DATE__` or the like, which differ from build to build";
                hazards.unseen = Some(what.to_owned());
            }
            for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
                if let Kind::Unsupported(what) = &instruction.kind {
                    hazards.unseen = Some(format!("what chaski cannot model ({what})"));
                }
            }
            for constant in function.values.iter().filter_map(|value| value.constant) {
                let Constant::Address { symbol: Symbol::Function(id), .. } = constant else {
                    continue;
                };
                let callee = &module.functions[id];
                if MARKS.contains(&callee.name.as_str()) {
                    hazards.unseen = Some("an assertion macro of the project's own".to_owned());
                }
                let is_host = !callee.is_defined() && !program.is_stub(id);
                hazards.uses_library |= (is_host || callee.origin == Origin::Library)
                    && !callee.name.starts_with("__chaski_");
            }
        }
        hazards
    }
}
