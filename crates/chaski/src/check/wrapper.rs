//! The C of a function that calls another with its own arguments, and asserts a postcondition.

use chaski_model::types::{TypeId, TypeKind, Types};
use chaski_model::unit::{Extent, Function, Parameter};

const RESULT: &str = "result";

/// On one line, or else why there can be none. What the condition can name is `const`, so that `=`
/// for `==` does not compile.
pub(super) fn definition(
    types: &Types,
    function: &Function,
    name: &str,
    condition: &str,
) -> Result<String, &'static str> {
    let Function { parameters, .. } = function;
    if function.variadic {
        return Err("it takes a variable number of arguments");
    } else if function.name == "main" && !parameters.is_empty() {
        return Err("its arguments are the command line");
    }
    let nameless = "it has a type with no name";
    let declared = parameters.iter().map(|parameter| declaration(types, parameters, parameter));
    let declared = declared.collect::<Option<Vec<_>>>().ok_or(nameless)?;
    let list = if declared.is_empty() { "void".into() } else { declared.join(", ") };
    let returned = spelling(types, function.result).ok_or(nameless)?;

    let names = Vec::from_iter(parameters.iter().map(|parameter| parameter.name.as_str()));
    // The comma keeps clang from putting its own idea of a function like `abs` in place of the call.
    let mut call = format!("((void)0, {})({});", function.name, names.join(", "));
    let mut ending = String::new();
    if types[function.result].kind != TypeKind::Void {
        let result = if names.contains(&RESULT) { "chaski_result" } else { RESULT };
        call = format!("{} {result} = {call}", constant(types, function.result).ok_or(nameless)?);
        ending = format!(" return {result};");
    }
    let nonnull = parameters.iter().zip(1..).filter(|(parameter, _)| parameter.nonnull);
    let nonnull = String::from_iter(nonnull.map(|(_, number)| format!(", __nonnull__({number})")));
    let storage = if function.is_static { "static " } else { "" };
    Ok(format!(
        "__attribute__((__unused__{nonnull})) {storage}{returned} {name}({list}) {{ {call} \
         {{ int chaski_ensured = ({condition}) ? 1 : 0; assert(chaski_ensured); }}{ending} }}"
    ))
}

/// An array stays one, since its length tells what inputs to give it.
fn declaration(types: &Types, all: &[Parameter], parameter: &Parameter) -> Option<String> {
    let length = match parameter.extent {
        None => return Some(format!("{} {}", constant(types, parameter.ty)?, parameter.name)),
        Some(Extent::Fixed(length)) => length.to_string(),
        Some(Extent::Parameter(position)) => all[position].name.clone(),
    };
    Some(format!("{} {}[{length}]", spelling(types, types.pointee(parameter.ty)?)?, parameter.name))
}

fn constant(types: &Types, ty: TypeId) -> Option<String> {
    Some(spelling(types, ty)? + if types[ty].is_const { "" } else { " const" })
}

/// A form of the type that a name can simply follow.
fn spelling(types: &Types, id: TypeId) -> Option<String> {
    let (ty, inner) = (&types[id], |inner: &TypeId| spelling(types, *inner));
    let bare = match (&ty.name, &ty.kind) {
        (Some(name), _) => name.clone(),
        (None, TypeKind::Pointer(target)) => inner(target)? + " *",
        (None, TypeKind::Array { element, length }) => {
            let length = length.map(|length| length.to_string()).unwrap_or_default();
            return Some(format!("__typeof__({} [{length}])", inner(element)?));
        }
        (None, TypeKind::Function(signature)) => {
            let mut list = signature.parameters.iter().map(inner).collect::<Option<Vec<_>>>()?;
            if signature.prototyped && (signature.variadic || list.is_empty()) {
                list.push(if signature.variadic { "..." } else { "void" }.into());
            }
            format!("__typeof__({} ({}))", inner(&signature.result)?, list.join(", "))
        }
        (None, TypeKind::Complex(part)) => format!("_Complex {}", inner(part)?),
        (None, _) => return None,
    };
    Some(
        bare + if ty.is_const { " const" } else { "" }
            + if ty.is_volatile { " volatile" } else { "" },
    )
}
