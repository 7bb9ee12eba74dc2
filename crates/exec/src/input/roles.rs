//! Guesses what each pointer is for: a string, a buffer with a length, or whatever the code makes of it.

use chaski_model::case::Source;
use chaski_model::cxx::{Mirror, Passing};
use chaski_model::findings::Guess;
use chaski_model::hints::{self, PointerReach};
use chaski_model::types::{RecordId, TypeId, TypeKind, Types};
use chaski_model::unit::{Extent, FunctionId, Parameter, Unit};

use super::{Shapes, names};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Role {
    pub span: Span,
    /// Whether it may be null, if the source or the user says so.
    pub nullable: Option<bool>,
    /// The type behind a `void *`, if the user gives it.
    pub pointee: Option<TypeId>,
}

impl Role {
    pub fn is_nonnull(self) -> bool {
        self.nullable == Some(false)
    }
}

/// How far the memory behind a pointer goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Span {
    /// As far as the code touches it.
    #[default]
    Open,
    Text,
    Fixed(u32),
    Paired(Sibling),
}

/// The integer that holds a buffer's length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sibling {
    /// From the pointer: in positions for a parameter, and in bytes for a field.
    pub distance: i32,
    pub ty: TypeId,
}

/// What one of a stub's parameters points to.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub element: TypeId,
    pub element_size: u64,
    pub is_writable: bool,
    pub is_buffer: bool,
    /// The position and size of the parameter that says how many elements there is room for.
    pub length: Option<(usize, u64)>,
}

/// A parameter or a field.
struct Member<'a> {
    name: &'a str,
    ty: TypeId,
    /// Its position or its offset.
    place: i32,
}

fn target(types: &Types, ty: TypeId) -> Option<TypeId> {
    match types[ty].kind {
        TypeKind::Pointer(element) | TypeKind::Array { element, length: None | Some(0) } => {
            Some(element)
        }
        _ => None,
    }
}

fn can_be_buffer(types: &Types, ty: TypeId) -> bool {
    target(types, ty).is_some_and(|element| {
        types[element].kind == TypeKind::Void
            || types[element].size > 0 && !types.is_stream(element)
    })
}

/// The role of a pointer that has no length. Beside a length that nothing claims, a `char *` is
/// more likely bytes than a string.
pub(super) fn unpaired(types: &Types, ty: TypeId, beside_stray_length: bool) -> Role {
    let is_text = types
        .pointee(ty)
        .is_some_and(|element| matches!(types[element].kind, TypeKind::Char { .. }));
    Role {
        span: if is_text && !beside_stray_length { Span::Text } else { Span::Open },
        ..Role::default()
    }
}

/// For each member, the position of the member that is its length.
fn pair(types: &Types, members: &[Member], are_parameters: bool) -> Vec<Option<usize>> {
    let is_integer = |member: &Member| matches!(types[member.ty].kind, TypeKind::Int { .. });
    let is_buffer = |member: &Member| can_be_buffer(types, member.ty);
    let mut lengths: Vec<Option<usize>> = members
        .iter()
        .map(|buffer| {
            let is_its_length = |length: &Member| {
                is_integer(length) && names::is_length_of(length.name, buffer.name)
            };
            is_buffer(buffer).then(|| members.iter().position(is_its_length)).flatten()
        })
        .collect();
    // A bare length belongs to the buffer just before it or, failing that, just after it.
    for step in [1, -1] {
        for (position, buffer) in members.iter().enumerate() {
            let Some(neighbour) =
                position.checked_add_signed(step).filter(|next| *next < members.len())
            else {
                continue;
            };
            let length = &members[neighbour];
            let is_unnamed_size = length.name.is_empty() && step == 1 && types[length.ty].size >= 4;
            let fits = match target(types, buffer.ty).map(|element| &types[element].kind) {
                _ if !is_buffer(buffer) || !is_integer(length) => false,
                _ if types.pointee(buffer.ty).is_none() => names::is_length(length.name),
                Some(TypeKind::Record(_) | TypeKind::Pointer(_)) => {
                    names::is_plural(buffer.name) && names::is_bare_length(length.name)
                }
                Some(TypeKind::Void) if is_unnamed_size => true,
                // `const char *name, size_t size` is often a name and the size of something else.
                Some(TypeKind::Char { .. }) if step == -1 => false,
                _ if step == -1 && are_parameters => {
                    names::is_plural(buffer.name) && names::is_bare_length(length.name)
                }
                _ => names::is_bare_length(length.name),
            };
            if fits && lengths[position].is_none() && !lengths.contains(&Some(neighbour)) {
                lengths[position] = Some(neighbour);
            }
        }
    }
    lengths
}

fn roles(types: &Types, members: &[Member], are_parameters: bool) -> Vec<Role> {
    let lengths = pair(types, members, are_parameters);
    let is_stray = |(position, member): (usize, &Member)| {
        types.signedness(member.ty).is_some()
            && names::is_length(member.name)
            && !lengths.contains(&Some(position))
    };
    let has_stray = are_parameters && members.iter().enumerate().any(is_stray);
    let role =
        |(member, length): (&Member, &Option<usize>)| match length.map(|length| &members[length]) {
            Some(length) => {
                let sibling = Sibling { distance: length.place - member.place, ty: length.ty };
                Role { span: Span::Paired(sibling), ..Role::default() }
            }
            None => unpaired(types, member.ty, has_stray),
        };
    members.iter().zip(&lengths).map(role).collect()
}

/// Lets what the user has said override the guesses.
fn apply_hints(
    unit: &Unit,
    roles: &mut [Role],
    members: &[Member],
    key: impl Fn(usize) -> hints::Member,
) {
    for (position, role) in roles.iter_mut().enumerate() {
        let Some(hint) = unit.hints.pointers.get(&key(position)) else { continue };
        role.nullable = hint.nullable.or(role.nullable);
        role.pointee = hint.pointee;
        role.span = match hint.reach {
            None => role.span,
            Some(PointerReach::Text) => Span::Text,
            Some(PointerReach::Open) => Span::Open,
            Some(PointerReach::Elements(count)) => Span::Fixed(count),
            Some(PointerReach::Length(length)) => {
                let distance = members[length].place - members[position].place;
                Span::Paired(Sibling { distance, ty: members[length].ty })
            }
        };
    }
}

pub(super) fn of_fields(unit: &Unit, id: RecordId) -> Vec<Role> {
    let record = &unit.types.records[id];
    if let Some(mirror) = unit.cxx.as_ref().and_then(|cxx| cxx.mirrors.get(&id)) {
        let mut roles = vec![Role::default(); record.fields.len()];
        if let (Mirror::String | Mirror::Container { .. }, [_, size]) = (mirror, &record.fields[..])
        {
            let length = Sibling { distance: (size.bit_offset / 8) as i32, ty: size.ty };
            roles[0] = Role { span: Span::Paired(length), nullable: Some(false), pointee: None };
        }
        return roles;
    }
    let members = record.fields.iter().map(|field| Member {
        // Neither a bit-field nor another member of a union can be a length.
        name: if field.bit_width.is_some() || record.is_union { "_" } else { &field.name },
        ty: field.ty,
        place: (field.bit_offset / 8) as i32,
    });
    let members: Vec<Member> = members.collect();
    let mut roles = roles(&unit.types, &members, false);
    apply_hints(unit, &mut roles, &members, |position| hints::Member::Field(id, position));
    roles
}

fn of_parameters(unit: &Unit, id: FunctionId) -> Vec<Role> {
    let (types, parameters) = (&unit.types, &unit.functions[id].parameters);
    // A reference is no buffer, whatever stands beside it.
    let is_reference = |place: i32| {
        unit.callable(id).is_some_and(|it| it.passing[place as usize] != Passing::Direct)
    };
    let members = (0..).zip(parameters).map(|(place, parameter)| Member {
        name: &parameter.name,
        ty: if is_reference(place) { unit.character } else { parameter.ty },
        place,
    });
    let members: Vec<Member> = members.collect();
    let mut roles = roles(types, &members, true);
    for (position, (role, parameter)) in roles.iter_mut().zip(parameters).enumerate() {
        role.nullable = parameter.nonnull.then_some(false);
        match parameter.extent {
            Some(Extent::Fixed(count)) => {
                role.span = u32::try_from(count).map_or(Span::Open, Span::Fixed)
            }
            Some(Extent::Parameter(length))
                if types.signedness(parameters[length].ty).is_some() =>
            {
                let distance = length as i32 - position as i32;
                role.span = Span::Paired(Sibling { distance, ty: parameters[length].ty });
            }
            _ => {}
        }
    }
    apply_hints(unit, &mut roles, &members, |position| hints::Member::Parameter(id, position));
    roles
}

impl Shapes {
    pub fn parameter_roles(&self, function: FunctionId) -> &[Role] {
        self.parameters[function].get_or_init(|| of_parameters(&self.unit, function))
    }

    /// Whether a function has a length among its parameters that the user has not explained.
    pub(crate) fn takes_a_length(&self, id: FunctionId) -> bool {
        self.unexplained_lengths(id) > 0
    }

    /// Whether a function has more lengths than buffers to pair them with, as `fread` has.
    pub(crate) fn has_stray_length(&self, id: FunctionId) -> bool {
        let paired =
            self.parameter_roles(id).iter().filter(|role| matches!(role.span, Span::Paired(_)));
        self.unexplained_lengths(id) > paired.count()
    }

    fn unexplained_lengths(&self, id: FunctionId) -> usize {
        let parameters = &self.unit.functions[id].parameters;
        let is_hinted = |position| {
            self.unit.hints.pointers.contains_key(&hints::Member::Parameter(id, position))
        };
        let is_length = |parameter: &&Parameter| {
            self.types().signedness(parameter.ty).is_some() && names::is_length(&parameter.name)
        };
        if (0..parameters.len()).any(is_hinted) {
            0
        } else {
            parameters.iter().filter(is_length).count()
        }
    }

    /// What a stub or callback may write through its parameter at `position`.
    pub fn output(&self, source: &Source, position: usize) -> Option<Output> {
        self.stub_pointer(source, position).filter(|output| output.is_writable)
    }

    pub(crate) fn stub_pointer(&self, source: &Source, position: usize) -> Option<Output> {
        let types = self.types();
        let parameters = &self.signature_of(source)?.parameters;
        let pointee = types.pointee(*parameters.get(position)?)?;
        if !can_be_buffer(types, parameters[position]) {
            return None;
        }
        let span = match source {
            Source::Stub(function) => self.parameter_roles(*function).get(position)?.span,
            Source::Callback { ty, .. } => {
                let members =
                    (0..).zip(parameters).map(|(place, &ty)| Member { name: "", ty, place });
                self.callbacks[*ty].get_or_init(|| roles(types, &members.collect::<Vec<_>>(), true))
                    [position]
                    .span
            }
            Source::Register { .. } => return None,
        };
        let length = match span {
            Span::Paired(Sibling { distance, ty }) => {
                Some(((position as i32 + distance) as usize, types[ty].size))
            }
            _ => None,
        };
        let element = if types[pointee].size == 0 { self.unit.byte } else { pointee };
        let is_bytes = element == self.unit.byte && element != pointee
            || matches!(types[element].kind, TypeKind::Char { .. });
        Some(Output {
            element,
            element_size: types[element].size,
            is_writable: !types[pointee].is_const,
            is_buffer: is_bytes || length.is_some(),
            length,
        })
    }

    /// What is assumed about a function's parameters and about the structs that they point to.
    pub fn guesses(&self, id: FunctionId) -> Vec<Guess> {
        let (types, function) = (self.types(), &self.unit.functions[id]);
        let mut guesses = Vec::new();
        let mut note = |owner: &str, name: &str, span: Span, name_at: &dyn Fn(i32) -> String| {
            let text = match span {
                Span::Text => format!("`{name}` is a terminated string"),
                Span::Paired(sibling) => {
                    format!("`{name}` holds `{}` elements", name_at(sibling.distance))
                }
                Span::Open | Span::Fixed(_) => return,
            };
            guesses.push(Guess { owner: owner.to_owned(), text });
        };
        for (position, (parameter, role)) in
            (0..).zip(function.parameters.iter().zip(self.parameter_roles(id)))
        {
            let name_at =
                |distance: i32| function.parameters[(position + distance) as usize].name.clone();
            note(&function.name, &parameter.name, role.span, &name_at);
            let ty = types.pointee(parameter.ty).unwrap_or(parameter.ty);
            let (&TypeKind::Record(id), Some(owner)) = (&types[ty].kind, &types[ty].name) else {
                continue;
            };
            if self.unit.mirror(ty).is_some() {
                continue;
            }
            let record = &types.records[id];
            for (field, role) in record.fields.iter().zip(of_fields(&self.unit, id)) {
                let name_at = |distance: i32| {
                    let offset = field.bit_offset.wrapping_add_signed(8 * i64::from(distance));
                    let sibling = record.fields.iter().find(|sibling| sibling.bit_offset == offset);
                    sibling.map(|sibling| sibling.name.clone()).unwrap_or_default()
                };
                note(owner, &field.name, role.span, &name_at);
            }
        }
        guesses
    }
}
