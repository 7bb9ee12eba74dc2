//! The code of a function that calls another with its own arguments, and asserts a postcondition.

use chaski_model::cxx::Passing;
use chaski_model::types::{TypeId, TypeKind, Types};
use chaski_model::unit::{Extent, Function, FunctionId, Parameter, Unit};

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

/// As [`definition`]. A method's object is called `self`.
pub(super) fn definition_in_cxx(
    unit: &Unit,
    id: FunctionId,
    name: &str,
    condition: &str,
) -> Result<String, &'static str> {
    let (types, function, nameless) =
        (&unit.types, &unit.functions[id], "it has a type with no name");
    let callable = unit.callable(id).ok_or("no test can call it")?;
    let (mut declared, mut arguments) = (Vec::new(), Vec::new());
    for (position, (parameter, passing)) in
        function.parameters.iter().zip(&callable.passing).enumerate()
    {
        let own = match &*parameter.name {
            "" if position == 0 => "self".to_owned(),
            "" => format!("chaski_{position}"),
            given => given.to_owned(),
        };
        let target = || spelling(types, types.pointee(parameter.ty)?);
        let ty = match passing {
            Passing::Direct if unit.mirror(parameter.ty).is_some() => {
                constant(types, parameter.ty).map(|it| it + " &")
            }
            Passing::Direct => constant(types, parameter.ty),
            Passing::Reference | Passing::Value => target().map(|it| it + " &"),
            Passing::Moved => target().map(|it| it + " &&"),
            Passing::Unique => target().map(|it| format!("std::unique_ptr<{it}>")),
        };
        let ty = ty.ok_or(nameless)?;
        arguments.push(match passing {
            Passing::Moved | Passing::Unique => format!("static_cast<decltype({own}) &&>({own})"),
            _ => own.clone(),
        });
        declared.push(format!("{ty} {own}"));
    }
    let call = callable.syntax.spell(&arguments);
    let result = if function.parameters.iter().any(|it| it.name == RESULT) {
        "chaski_result"
    } else {
        RESULT
    };
    let call = match types[function.result].kind {
        TypeKind::Void => format!("(void)({call});"),
        _ => format!("const auto &{result} = {call}; (void){result};"),
    };
    let storage = if function.is_static { "static " } else { "" };
    Ok(format!(
        "__attribute__((__unused__)) {storage}void {name}({}) {{ {call} {{ int chaski_ensured = ({condition}) ? 1 : 0; assert(chaski_ensured); }} }}",
        declared.join(", ")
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
