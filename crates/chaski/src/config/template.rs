//! The file that `chaski init` writes. The guesses are comments, so that they stay guesses until
//! someone has read them.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use chaski_exec::Program;
use chaski_exec::input::{LeafKind, Role, Span};
use chaski_model::case::{Form, TestCase};
use chaski_model::types::{TypeId, TypeKind};
use chaski_model::unit::FunctionId;
use toml_writer::{ToTomlKey, ToTomlValue};

use super::schema::FORMAT;
use crate::Options;

const PROJECT: &str = r#"
# Uncomment what you need. An option on the command line replaces its key here.
#   time = 60                    # Seconds of searching, in all.
#   criteria = ["function", "branch"]
#   exclude = ["vendor/*"]       # Files or functions not to measure.
#   stubs = ["tests/fakes.c"]    # Your own stubs, linked with every unit.
#   stub = ["hal_*"]             # Functions to stub although they are defined.
#   set-up = ["library_init"]    # Every test starts by calling these.
#   interrupts = ["*_isr"]       # These may run at any moment, which proofs heed.

[assertions]
# Your assertion macros. A failure is the caller's mistake ("precondition"), or a "fault".
#   MY_ASSERT = { failure = "precondition" }
"#;

const FUNCTIONS: &str = r#"
[functions]
# What can be said of a function, for example:
#   copy.requires = ["size <= limit"]
#   copy.parameters.size = { min = 1, max = "MAX_SIZE" }
#   copy.parameters.key = { count = 16, nullable = false }
#   copy.labels = [{ name = "full", when = "size == limit" }]    # For -c custom.
#   copy.parameters.mode = { partition = ["mode < 0", "mode >= 0"] }    # For -c idc.
#   copy.parameters.context = { points-to = "struct state" }
"#;

const TYPES: &str = r#"
[types]
# What can be said of a struct, for example:
#   "struct queue".factories = ["queue_new"]
#   "struct queue".fields.items = { length = "capacity" }
"#;

const GUESSES: &str = "\n# chaski guesses the following. Uncomment a line to correct it.\n";

/// `units` are the programs of the sources, each with its entry points.
pub(crate) fn template(
    options: &Options,
    units: impl Iterator<Item = (Program, Vec<FunctionId>)>,
) -> String {
    let (mut of_parameters, mut of_fields) = (Guesses::default(), Guesses::default());
    for (program, entries) in units {
        for entry in entries {
            of_parameters.add_parameters(&program, entry);
            for parameter in &program.unit().functions[entry].parameters {
                of_fields.add_fields(
                    &program,
                    program.unit().types.pointee(parameter.ty).unwrap_or(parameter.ty),
                );
            }
        }
    }
    let head = format!(
        "# The settings of chaski. Paths are relative to this file.\nformat = {FORMAT}\n\n[project]\n"
    );
    [&head, &settings(options), PROJECT, FUNCTIONS, &of_parameters.text, TYPES, &of_fields.text]
        .concat()
}

fn settings(options: &Options) -> String {
    fn list(key: &str, words: &[impl AsRef<OsStr>]) -> Option<String> {
        let words: Vec<_> =
            words.iter().map(|it| it.as_ref().to_string_lossy().into_owned()).collect();
        (!words.is_empty()).then(|| format!("{key} = {}\n", words.to_toml_value()))
    }
    let database =
        options.compile_commands.as_ref().map(|path| path.to_string_lossy().to_toml_value());
    let lines = [
        list("sources", &options.sources),
        database.map(|path| format!("compile-commands = {path}\n")),
        list("flags", &options.flags),
        list("link", &options.link),
        list("functions", &options.functions),
        list("exclude", &options.exclude),
        list("criteria", &options.criteria),
    ];
    lines.into_iter().flatten().collect()
}

#[derive(Default)]
struct Guesses {
    text: String,
    /// Several units may see one struct, and a key must not come twice.
    keys: BTreeSet<String>,
}

impl Guesses {
    fn add_parameters(&mut self, program: &Program, id: FunctionId) {
        let function = &program.unit().functions[id];
        for (position, role) in (0..).zip(program.shapes().parameter_roles(id)) {
            let name_at = |distance: i32| {
                Some(&*function.parameters.get((position + distance) as usize)?.name)
            };
            self.add(&function.name, "parameters", role, name_at);
        }
    }

    fn add_fields(&mut self, program: &Program, ty: TypeId) {
        let types = &program.unit().types;
        let (Some(record), Some(owner)) = (types.record(ty), &types[ty].name) else { return };
        let mut case = TestCase::default();
        let object = program.shapes().new_object(&mut case, ty, 1, Form::Value);
        for leaf in program.shapes().leaves(&case.objects[object]) {
            let own = leaf.field.filter(|(holder, _)| types[ty].kind == TypeKind::Record(*holder));
            let (Some((_, position)), LeafKind::Pointer(role)) = (own, leaf.kind) else { continue };
            let field = &record.fields[position as usize];
            if types.pointee(field.ty).is_none() {
                continue;
            }
            let name_at = |distance: i32| match distance {
                0 => Some(&*field.name),
                _ => {
                    let offset = field.bit_offset.wrapping_add_signed(8 * i64::from(distance));
                    Some(&*record.fields.iter().find(|it| it.bit_offset == offset)?.name)
                }
            };
            self.add(owner, "fields", &role, name_at);
        }
    }

    /// `name_at` gives the name of the member at a distance from this one.
    fn add<'a>(
        &mut self,
        owner: &str,
        table: &str,
        role: &Role,
        name_at: impl Fn(i32) -> Option<&'a str>,
    ) -> Option<()> {
        let name_at = |distance| name_at(distance).filter(|name| !name.is_empty());
        let guess = match role.span {
            Span::Text => "string = true".to_owned(),
            Span::Paired(length) => {
                format!("length = {}", name_at(length.distance)?.to_toml_value())
            }
            _ => return None,
        };
        let key = format!("{}.{table}.{}", owner.to_toml_key(), name_at(0)?.to_toml_key());
        if self.keys.insert(key.clone()) {
            self.text += if self.text.is_empty() { GUESSES } else { "" };
            self.text += &format!("# {key} = {{ {guess} }}\n");
        }
        Some(())
    }
}
