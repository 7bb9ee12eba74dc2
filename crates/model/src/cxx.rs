//! What C++ adds to a unit.
//!
//! Engines see a C++ unit through a façade in C's terms, which its thunks translate: a method takes its
//! object first, a constructor returns a pointer, a reference is a pointer, and a value of the standard
//! library is a plain struct. These tables say what each part of the façade stands for.

use std::collections::{BTreeMap, BTreeSet};

use crate::types::{RecordId, TypeId, TypeKind, Types};
use crate::unit::FunctionId;
use crate::{IndexVec, index_types};

index_types! {
    ExceptionId;
}

#[derive(Clone, Debug, Default)]
pub struct Cxx {
    pub callables: BTreeMap<FunctionId, Callable>,
    /// The records that only calls can make. They are incomplete in the façade. A record that is
    /// neither here nor a mirror is a struct as C has them, and is filled in as in C.
    pub classes: BTreeMap<RecordId, Class>,
    pub mirrors: BTreeMap<RecordId, Mirror>,
    /// The types that tests can name, each ahead of its bases.
    pub exceptions: IndexVec<ExceptionId, Exception>,
    /// The functions that are called just as their façade would be, so that a stub can stand in.
    pub stubbable: BTreeSet<FunctionId>,
    /// The functions that are templates, or within one.
    pub templated: BTreeSet<FunctionId>,
    /// The symbols of the functions of the IR that hold the labels of each function.
    pub instances: BTreeMap<FunctionId, Vec<String>>,
    /// Why no test can call these functions, although they are public.
    pub uncallable: BTreeMap<FunctionId, String>,
}

#[derive(Clone, Debug)]
pub struct Callable {
    pub syntax: Syntax,
    /// One for each parameter of the façade. A method's object is a [`Passing::Reference`].
    pub passing: Vec<Passing>,
    /// A constructor's tells where its object goes: in a variable, in a `std::unique_ptr`, or with
    /// [`Passing::Direct`] wherever `new` puts it.
    pub result: Passing,
    /// Arguments must have their exact types, or another function may be chosen.
    pub is_overloaded: bool,
    /// So must its object: a derived class or a method that is not const has the same name.
    pub is_object_ambiguous: bool,
}

/// How a call is written. All names but those of members are qualified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// A static method too.
    Function(String),
    Method(String),
    /// With the name of the class.
    Constructor(String),
    Prefix(String),
    Postfix(String),
    Infix(String),
    Subscript,
    /// `operator()`.
    Apply,
    /// To this type.
    Conversion(String),
    /// Of a public field of a class.
    Read(String),
    Write(String),
}

/// How a type of the façade stands for that of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As it is. A scalar or a mirror that comes by `const &` or `&&` may also be this, without the
    /// reference. Behind a pointer, a mirror gets its new value after the call.
    Direct,
    /// A pointer, never null, for `T &`.
    Reference,
    /// A pointer to a class, never null, for an object by value. An argument is copied; a result is owned.
    Value,
    /// A pointer to a class, never null, for `T &&`, or for `T` if that cannot be copied.
    Moved,
    /// A pointer to a class, for `std::unique_ptr<T>`. An argument is given away; a result is owned.
    Unique,
}

impl Passing {
    /// Whether a test owns such a result. What it still owns after its checks it destroys, last first.
    pub fn owns_result(self) -> bool {
        matches!(self, Self::Value | Self::Unique)
    }
}

/// Each thunk here takes a pointer to an object.
#[derive(Clone, Debug, Default)]
pub struct Class {
    /// Runs its destructor.
    pub destroy: Option<String>,
    pub delete: Option<String>,
    /// For each public and unambiguous base, however far up, the thunk that gives a pointer to it.
    pub upcasts: BTreeMap<RecordId, String>,
    /// Its own public fields, and its const methods without parameters, that give a number, text or mirror.
    pub observers: Vec<FunctionId>,
    pub fake: Option<Fake>,
    /// The symbol of its type's description, if that is for another file to define. Sanitizers refer to it.
    pub foreign_description: Option<String>,
}

/// A class that tests define, to stand for an abstract one.
#[derive(Clone, Debug)]
pub struct Fake {
    pub definition: String,
    /// What its methods call: undefined functions with C linkage, which tests script like any other.
    pub stubs: Vec<FunctionId>,
}

/// A struct that stands for a value of C++. Its type's name is that of the value, and its parts are
/// numbers or mirrors in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mirror {
    /// `{const char *data; size_t size;}`, for a string or a view of one.
    String,
    /// `{const T *data; size_t size;}`, for a container. The elements of a map are pairs.
    Container { has_subscript: bool },
    /// `{T items[N];}`, for `std::array` or an array within an aggregate.
    Array,
    /// `{bool has_value; T value;}`
    Optional,
    /// As an optional, for a `std::unique_ptr` to what is no class.
    Unique,
    /// `{A first; B second;}`
    Pair,
    /// A struct of the user's that holds only values: the same fields, in the same order.
    Aggregate,
}

/// The value of a mirror, to be read along with its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    /// An integer as in [`crate::test::Expected::Int`], or the bits of a float.
    Scalar(u128),
    Text(Vec<u8>),
    /// Elements or fields. An optional and a unique pointer have one or none.
    Parts(Vec<Literal>),
}

#[derive(Clone, Debug)]
pub struct Exception {
    /// Such as `std::out_of_range` or `int`.
    pub spelling: String,
    /// It derives from `std::exception`.
    pub has_message: bool,
}

/// An exception that left a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thrown {
    /// `None` if no test can name its type.
    pub exception: Option<ExceptionId>,
    /// What `what()` gives, unless the library wrote it or it differs from run to run.
    pub message: Option<Vec<u8>>,
}

impl Syntax {
    /// A pointer's object is given as `*name`.
    pub fn spell(&self, arguments: &[String]) -> String {
        let rest = arguments.get(1..).unwrap_or_default().join(", ");
        let first = arguments.first().map_or("", String::as_str);
        let member = |name: &str| match first.strip_prefix('*') {
            Some(pointer) if is_postfix(pointer) => format!("{pointer}->{name}"),
            _ => format!("{}.{name}", operand(first)),
        };
        let loose = |text: &str| match text.strip_prefix('*').is_some_and(is_postfix) {
            true => text.to_owned(),
            false => operand(text),
        };
        match self {
            Self::Constructor(class) if arguments.is_empty() => format!("{class}{{}}"),
            Self::Function(name) | Self::Constructor(name) => {
                format!("{name}({})", arguments.join(", "))
            }
            Self::Method(name) => format!("{}({rest})", member(name)),
            Self::Prefix(sign) => format!("{sign}{}", loose(first)),
            Self::Postfix(sign) => format!("{}{sign}", operand(first)),
            Self::Infix(sign) => format!("{} {sign} {}", loose(first), loose(&rest)),
            Self::Subscript => format!("{}[{rest}]", operand(first)),
            Self::Apply => format!("{}({rest})", operand(first)),
            Self::Conversion(ty) => format!("static_cast<{ty}>({first})"),
            Self::Read(field) => member(field),
            Self::Write(field) => format!("{} = {rest}", member(field)),
        }
    }
}

/// In parentheses, unless a member or a postfix operator can follow it as it is.
pub fn operand(expression: &str) -> String {
    if is_postfix(expression) { expression.to_owned() } else { format!("({expression})") }
}

/// Whether it is a name or a literal with only members, calls and brackets after it.
fn is_postfix(expression: &str) -> bool {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    // What starts with a parenthesis may be a cast.
    !expression.starts_with('(')
        && expression.replace("->", ".").bytes().all(|byte| {
            match (quote, byte) {
                (Some(_), _) if std::mem::take(&mut is_escaped) => {}
                (Some(_), b'\\') => is_escaped = true,
                (Some(open), _) => quote = (open != byte).then_some(open),
                (None, b'"' | b'\'') => quote = Some(byte),
                (None, b'(' | b'[' | b'{' | b'<') => depth += 1,
                (None, b')' | b']' | b'}' | b'>') => depth -= 1,
                _ => return depth > 0 || byte.is_ascii_alphanumeric() || b"_:.".contains(&byte),
            }
            true
        })
}

impl Cxx {
    /// The class that a pointer type points to.
    pub fn class_behind(&self, types: &Types, pointer: TypeId) -> Option<RecordId> {
        record_id(types, types.pointee(pointer)?).filter(|it| self.classes.contains_key(it))
    }

    pub fn mirror(&self, types: &Types, ty: TypeId) -> Option<Mirror> {
        self.mirrors.get(&record_id(types, ty)?).copied()
    }

    /// Whether a pointer to `class` may be given where one to `wanted` is.
    pub fn converts(&self, class: RecordId, wanted: RecordId) -> bool {
        class == wanted
            || self.classes.get(&class).is_some_and(|class| class.upcasts.contains_key(&wanted))
    }

    /// Whether a stub is that of a method of a fake.
    pub fn is_of_fake(&self, function: FunctionId) -> bool {
        self.classes.values().flat_map(|it| &it.fake).any(|fake| fake.stubs.contains(&function))
    }
}

fn record_id(types: &Types, ty: TypeId) -> Option<RecordId> {
    match types[ty].kind {
        TypeKind::Record(record) => Some(record),
        _ => None,
    }
}

/// Without the arguments of templates, the parameters of an overload, or the mark of a variant.
pub fn plain_name(name: &str) -> String {
    let (head, sign) = name
        .split_once("operator")
        .filter(|it| !it.1.starts_with(|it: char| it == '_' || it.is_alphanumeric()))
        .unwrap_or((name, ""));
    let mut depth = 0;
    let outside = head.chars().filter(|next| {
        depth += i32::from("<([".contains(*next));
        let is_outside = depth == 0;
        depth -= i32::from(">)]".contains(*next));
        is_outside
    });
    let head = String::from_iter(outside);
    let end = sign.char_indices().skip(1).find(|it| it.1 == '(').map_or(sign.len(), |it| it.0);
    match sign {
        "" => head.split(' ').next().unwrap_or_default().to_owned(),
        _ => format!("{head}operator{}", &sign[..end]),
    }
}

/// A function's name as part of an identifier: `Stack<int>::push(int)` gives `Stack_push`.
pub fn identifier(name: &str) -> String {
    const OPERATORS: [(&str, &str); 26] = [
        ("()", "call"),
        ("[]", "subscript"),
        ("==", "equal"),
        ("!=", "not_equal"),
        ("<=>", "compare"),
        ("<=", "at_most"),
        (">=", "at_least"),
        ("<<", "shift_left"),
        (">>", "shift_right"),
        ("++", "increment"),
        ("--", "decrement"),
        ("->", "arrow"),
        ("&&", "and"),
        ("||", "or"),
        ("<", "less"),
        (">", "greater"),
        ("+", "plus"),
        ("-", "minus"),
        ("*", "times"),
        ("/", "divide"),
        ("%", "remainder"),
        ("!", "not"),
        ("&", "bit_and"),
        ("|", "bit_or"),
        ("^", "bit_xor"),
        ("=", "assign"),
    ];
    let (mut rest, mut plain, mut depth) = (name, String::new(), 0);
    while let Some(next) = rest.chars().next() {
        let is_sign =
            depth == 0 && plain.split("::").last().is_some_and(|it| it.starts_with("operator"));
        let is_parameters = rest.starts_with("()") && !plain.ends_with("operator");
        match OPERATORS.iter().find(|it| is_sign && !is_parameters && rest.starts_with(it.0)) {
            Some((sign, word)) => (plain, rest) = (format!("{plain} {word}"), &rest[sign.len()..]),
            None => {
                depth += i32::from("<(".contains(next));
                plain.extend((depth == 0).then_some(next));
                depth -= i32::from(">)".contains(next));
                rest = &rest[next.len_utf8()..];
            }
        }
    }
    let scopes = Vec::from_iter(plain.trim_end_matches(" const").split("::"));
    let own = scopes[scopes.len().saturating_sub(2)..].join(" ");
    let words = own.split(|it: char| !it.is_alphanumeric() && it != '_');
    let mut words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    words.dedup();
    words.join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_identifiers() {
        for (name, expected) in [
            ("geo::Stack<std::pair<int, int>>::push(int)", "Stack_push"),
            ("Valve::Valve", "Valve"),
            ("Money::operator+=(const Money &)", "Money_operator_plus_assign"),
            ("Grid::operator()() const", "Grid_operator_call"),
            ("Flag::operator bool", "Flag_operator_bool"),
            ("operator<", "operator_less"),
        ] {
            assert_eq!(identifier(name), expected);
        }
    }

    #[test]
    fn names_lose_what_tells_overloads_apart() {
        assert_eq!(plain_name("geo::Stack<int>::push(int) const"), "geo::Stack::push");
        assert_eq!(plain_name("Valve::Valve [new]"), "Valve::Valve");
        assert_eq!(plain_name("Grid::operator()(int)"), "Grid::operator()");
    }

    #[test]
    fn operands_get_the_parentheses_that_they_need() {
        let spelled =
            |syntax: Syntax, arguments: [&str; 2]| syntax.spell(&arguments.map(Into::into));
        assert_eq!(spelled(Syntax::Method("f".into()), ["*p", "1"]), "p->f(1)");
        assert_eq!(spelled(Syntax::Method("f".into()), ["*(T *)p", "1"]), "(*(T *)p).f(1)");
        assert_eq!(spelled(Syntax::Subscript, ["*p", "1"]), "(*p)[1]");
        assert_eq!(spelled(Syntax::Infix("*".into()), ["*p", "INT_MAX - 1"]), "*p * (INT_MAX - 1)");
        assert_eq!(spelled(Syntax::Infix("+".into()), ["a", "s(\") \")"]), "a + s(\") \")");
    }
}
