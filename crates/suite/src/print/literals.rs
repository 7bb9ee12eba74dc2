//! The values of the C++ library, and aggregates of them, as literals and as checks.

use chaski_model::case::{ObjectId, Pointer, read_bits};
use chaski_model::cxx::{Literal, Mirror, operand};
use chaski_model::scalar::signed;
use chaski_model::test::{Check, Expected};
use chaski_model::types::{TypeId, TypeKind};

use super::body::Body;
use super::constants::Slot;
use super::{Printed, Scope, Unprintable, text};

/// Of a row whose elements are checked one by one.
const ELEMENTS_CHECKED: usize = 4;

impl Body<'_> {
    /// The value of an object that is a mirror.
    pub(super) fn literal_in(&self, id: ObjectId) -> Printed<Literal> {
        self.literal_at(self.object(id).element, id, 0)
            .ok_or_else(|| Unprintable::new("a value has less data than its size says"))
    }

    fn literal_at(&self, ty: TypeId, id: ObjectId, at: u64) -> Option<Literal> {
        let (types, object) = (self.scope.types, self.object(id));
        let bits = |ty: TypeId, at: u64| {
            Some(read_bits(
                object.bytes.get(..(at + types[ty].size) as usize)?,
                8 * at,
                8 * types[ty].size as u8,
            ))
        };
        let Some(mirror) = self.scope.unit.mirror(ty) else {
            let (value, width) = (bits(ty, at)?, 8 * types[ty].size as u8);
            return Some(Literal::Scalar(if types.signedness(ty) == Some(true) {
                signed(value, width) as u128
            } else {
                value
            }));
        };
        let fields = &types.record(ty)?.fields;
        let place = |position: usize| at + fields[position].bit_offset / 8;
        let row = |element: TypeId, id: ObjectId, start: u64, count: u64| {
            (0..count)
                .map(|index| self.literal_at(element, id, start + index * types[element].size))
                .collect::<Option<_>>()
                .map(Literal::Parts)
        };
        match mirror {
            Mirror::String | Mirror::Container { .. } => {
                let count = bits(fields[1].ty, place(1))? as u64;
                let (data, start) = match object.pointer_at(at as u32) {
                    Some(Pointer::Object { object, offset }) => (object, u64::from(offset)),
                    _ => (count == 0).then_some((id, 0))?,
                };
                match mirror {
                    Mirror::String => Some(Literal::Text(
                        self.object(data)
                            .bytes
                            .get(start as usize..)?
                            .get(..count as usize)?
                            .to_vec(),
                    )),
                    _ => row(types.pointee(fields[0].ty)?, data, start, count),
                }
            }
            Mirror::Array => types
                .elements(fields[0].ty)
                .and_then(|(element, count)| row(element, id, at, count)),
            Mirror::Optional | Mirror::Unique => {
                row(fields[1].ty, id, place(1), bits(fields[0].ty, at)? as u64 & 1)
            }
            Mirror::Pair | Mirror::Aggregate => (0..fields.len())
                .map(|it| self.literal_at(fields[it].ty, id, place(it)))
                .collect::<Option<_>>()
                .map(Literal::Parts),
        }
    }
}

impl Scope<'_> {
    /// The type of the part in this position.
    fn part_type(&self, ty: TypeId, position: usize) -> TypeId {
        let fields = self.types.record(ty).map_or(&[][..], |it| &it.fields);
        let part = match self.unit.mirror(ty) {
            Some(Mirror::Container { .. }) => self.types.pointee(fields[0].ty),
            Some(Mirror::Array) => self.types.elements(fields[0].ty).map(|it| it.0),
            Some(Mirror::Optional | Mirror::Unique) => Some(fields[1].ty),
            _ => fields.get(position).map(|it| it.ty),
        };
        part.unwrap_or(self.unit.character)
    }

    /// An expression of exactly this type.
    pub(super) fn literal(&self, ty: TypeId, literal: &Literal) -> String {
        let name = self.declare_mutable(ty, "");
        match (self.unit.mirror(ty), literal) {
            (_, Literal::Text(bytes)) if bytes.contains(&0) => {
                format!("{name}({}, {})", text::string(bytes), bytes.len())
            }
            (_, Literal::Text(bytes)) => format!("{name}({})", text::string(bytes)),
            (Some(Mirror::Unique), Literal::Parts(parts)) if !parts.is_empty() => {
                format!(
                    "{name}(new auto({}))",
                    self.exact_literal(self.part_type(ty, 0), &parts[0])
                )
            }
            (Some(Mirror::Optional), Literal::Parts(parts)) if !parts.is_empty() => {
                format!("{name}({})", self.literal(self.part_type(ty, 0), &parts[0]))
            }
            (_, Literal::Parts(parts)) => name + &self.braces(ty, parts),
            (_, Literal::Scalar(bits)) => match self.types[ty].kind {
                TypeKind::Float { bits: width } => self.float(*bits, width).unwrap_or_default(),
                _ => self.integer(*bits, ty, Slot::default()),
            },
        }
    }

    fn exact_literal(&self, ty: TypeId, literal: &Literal) -> String {
        let text = self.literal(ty, literal);
        if matches!(literal, Literal::Scalar(_)) { self.exactly(ty, text) } else { text }
    }

    /// As short as it can be where the type is known.
    pub(super) fn short_literal(&self, ty: TypeId, literal: &Literal) -> String {
        match literal {
            Literal::Text(bytes) if !bytes.contains(&0) => text::string(bytes),
            _ => self.literal(ty, literal),
        }
    }

    fn braces(&self, ty: TypeId, parts: &[Literal]) -> String {
        let item = |(position, part): (usize, &Literal)| {
            let inner = self.part_type(ty, position);
            let is_array = self.types[inner].name.as_ref().is_some_and(|it| it.ends_with(']'));
            // One pair of strings in braces could be taken for a range of characters.
            let is_clear = self.unit.mirror(inner) == Some(Mirror::Aggregate)
                || self.unit.mirror(inner) == Some(Mirror::Pair)
                    && (parts.len() > 1
                        || self.unit.mirror(self.part_type(inner, 0)).is_none()
                        || self.unit.mirror(self.part_type(inner, 1)).is_none());
            match part {
                Literal::Parts(parts) if is_array || is_clear => self.braces(inner, parts),
                _ => self.short_literal(inner, part),
            }
        };
        let list = text::braced(&Vec::from_iter(parts.iter().enumerate().map(item)));
        let is_wrapped = self.unit.mirror(ty) == Some(Mirror::Array)
            && self.declare_mutable(ty, "").starts_with("std::");
        if is_wrapped { format!("{{{list}}}") } else { list }
    }

    /// Whether `==` compares two values of this type.
    fn has_equality(&self, ty: TypeId) -> bool {
        match self.unit.mirror(ty) {
            None | Some(Mirror::String) => true,
            Some(Mirror::Aggregate | Mirror::Unique) => false,
            Some(Mirror::Array) if !self.declare_mutable(ty, "").starts_with("std::") => false,
            Some(_) => (0..2).all(|position| self.has_equality(self.part_type(ty, position))),
        }
    }

    /// Whether `==` holds between this value and its copy, as it does not with a NaN.
    fn equals_itself(&self, ty: TypeId, literal: &Literal) -> bool {
        self.has_equality(ty) && (self.unit.mirror(ty).is_none() || !self.holds_nan(ty, literal))
    }

    fn holds_nan(&self, ty: TypeId, literal: &Literal) -> bool {
        match (literal, &self.types[ty].kind) {
            (Literal::Parts(parts), _) => parts
                .iter()
                .enumerate()
                .any(|(position, part)| self.holds_nan(self.part_type(ty, position), part)),
            (Literal::Scalar(bits), TypeKind::Float { bits: 32 }) => {
                f32::from_bits(*bits as u32).is_nan()
            }
            (Literal::Scalar(bits), TypeKind::Float { .. }) => {
                f64::from_bits(*bits as u64).is_nan()
            }
            _ => false,
        }
    }

    /// Whether one statement makes the check.
    pub(super) fn is_checked_at_once(&self, check: &Check) -> bool {
        match &check.expected {
            Expected::Literal(literal) => self.equals_itself(check.ty, literal),
            _ => true,
        }
    }

    /// What has no `==` is checked part by part.
    pub(super) fn checks_of_literal(
        &self,
        place: &str,
        ty: TypeId,
        literal: &Literal,
    ) -> Vec<String> {
        let Some((mirror, parts)) = self
            .unit
            .mirror(ty)
            .filter(|_| !self.equals_itself(ty, literal))
            .zip(if let Literal::Parts(parts) = literal { Some(parts) } else { None })
        else {
            let helper = match self.types[ty].kind {
                TypeKind::Float { .. } => "CHECK_FLOAT",
                TypeKind::Int { signed: false } => "CHECK_UINT",
                TypeKind::Int { .. } | TypeKind::Char { .. } | TypeKind::Bool => "CHECK_INT",
                _ => "CHECK_EQ",
            };
            return vec![self.helper(helper, &[place, &self.short_literal(ty, literal)])];
        };
        let (whole, count) = (operand(place), parts.len());
        let (summary, checked) = match mirror {
            Mirror::Container { has_subscript } => (
                Some(self.helper("CHECK_UINT", &[format!("{whole}.size()"), count.to_string()])),
                if has_subscript { ELEMENTS_CHECKED } else { 0 },
            ),
            Mirror::Optional | Mirror::Unique => (
                Some(
                    self.helper(if count == 0 { "CHECK_NULL" } else { "CHECK_NOT_NULL" }, &[place]),
                ),
                1,
            ),
            Mirror::Array => (None, ELEMENTS_CHECKED),
            _ => (None, count),
        };
        let inner = parts.iter().enumerate().take(checked).flat_map(|(position, part)| {
            let place = match (mirror, self.types.record(ty)) {
                (Mirror::Pair | Mirror::Aggregate, Some(record)) => {
                    format!("{whole}.{}", record.fields[position].name)
                }
                (Mirror::Optional | Mirror::Unique, _) => format!("*{whole}"),
                _ => format!("{whole}[{position}]"),
            };
            self.checks_of_literal(&place, self.part_type(ty, position), part)
        });
        summary.into_iter().chain(inner).collect()
    }
}
