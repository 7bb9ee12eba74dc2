//! The structs that stand for values of C++, and the code that converts between the two.

use chaski_model::cxx::Mirror;
use chaski_model::types::{TypeId, TypeKind};

use super::Builder;
use super::kinds::Composition;
use crate::libclang::Type;
use crate::unit::spelling;

/// Longer ones would make tests that nobody reads.
const MAX_CHARACTERS: u32 = 1024;
const MAX_ELEMENTS: u32 = 256;

/// A number or a mirror.
#[derive(Clone)]
pub(super) struct Value {
    pub ty: TypeId,
    /// In the glue, where it may be followed by a declarator.
    pub name: String,
    /// That of its two functions. A number needs none.
    number: Option<usize>,
}

impl Value {
    /// The statement that gives `variable` the value which is mirrored at `address`.
    pub fn load(&self, address: &str, variable: &str) -> String {
        match self.number {
            Some(number) => {
                format!("__chaski_load_{number}((const char *)({address}), {variable});")
            }
            None => format!("{variable} = *(const {} *)({address});", self.name),
        }
    }

    pub fn save(&self, address: &str, value: &str) -> String {
        match self.number {
            Some(number) => format!("__chaski_save_{number}((char *)({address}), {value});"),
            None => format!("*({} *)({address}) = {value};", self.name),
        }
    }
}

/// The bodies of a mirror's functions, in which `p` is the mirror and `v` the value.
struct Conversion {
    load: String,
    save: String,
}

impl<'a> Builder<'a, '_> {
    /// `ty` is a number, is mirrored, or is a part of what is.
    pub(super) fn value(&mut self, ty: Type<'a>) -> Value {
        let name = spelling(ty.bare());
        let Some(composition) = Composition::of(ty, self.text) else {
            let id = self.types.intern(ty);
            return Value { ty: self.types.with_const(id, false), name, number: None };
        };
        if let Some(known) = self.mirrors.get(&name) {
            return known.clone();
        }
        match composition {
            Composition::Text => self.text_mirror(name),
            Composition::Sequence { element, template } => {
                let (element, has_subscript) = (self.value(element), template != "list");
                let start = if template == "vector" { "v.reserve(n);" } else { "" };
                self.container(name, &element, has_subscript, (start, "v.push_back(MOVED);"))
            }
            Composition::Set(element) => {
                let element = self.value(element);
                self.container(name, &element, false, ("", "v.insert(MOVED);"))
            }
            Composition::Map(both) => {
                let pair = format!("std::pair<{}, {}>", spelling(both[0]), spelling(both[1]));
                let fields = ["first", "second"].map(String::from).into_iter().zip(both).collect();
                let element = self
                    .mirrors
                    .get(&pair)
                    .cloned()
                    .unwrap_or_else(|| self.fields(pair, Mirror::Pair, fields));
                self.container(name, &element, false, ("", "v.insert(MOVED);"))
            }
            Composition::Array(element, length) => self.array(name, element, length),
            Composition::Optional(inner) => self.optional(name, Mirror::Optional, inner),
            Composition::Unique(inner) => self.optional(name, Mirror::Unique, inner),
            Composition::Fields(mirror, fields) => self.fields(name, mirror, fields),
        }
    }

    fn text_mirror(&mut self, name: String) -> Value {
        let character = self.types.character();
        let members = self.row_of(character);
        self.add_mirror(name, Mirror::String, members, |own, offsets| Conversion {
            // A view would not read its data, which the test case must have all the same.
load: format!("{} if (n) {{ char first = *(const volatile char *)d; }} v = n ? {own}(d, n) : {own}();", read_row(offsets, MAX_CHARACTERS)),
            save: format!("{} if (n) __builtin_memcpy(d, v.data(), n);", write_row(offsets, 1)),
        })
    }

    /// In `add`, `MOVED` stands for the element.
    fn container(
        &mut self,
        name: String,
        element: &Value,
        has_subscript: bool,
        (start, add): (&str, &str),
    ) -> Value {
        let (members, size) = (self.row_of(element.ty), self.types.so_far()[element.ty].size);
        let (inner, place) = (&element.name, format!("d + i * {size}"));
        let add = add.replace("MOVED", &format!("static_cast<{inner} &&>(e)"));
        self.add_mirror(name, Mirror::Container { has_subscript }, members, |_, offsets| Conversion {
            load: format!(
                "{} v.clear(); {start} for (__chaski_size i = 0; i < n; i++) {{ {inner} e{{}}; {} {add} }}",
                read_row(offsets, MAX_ELEMENTS), element.load(&place, "e")
            ),
            save: format!("{} __chaski_size i = 0; for (const auto &e : v) {{ {} i++; }}", write_row(offsets, size), element.save(&place, "e")),
        })
    }

    fn array(&mut self, name: String, element: Type<'a>, length: u64) -> Value {
        let element = self.value(element);
        let items = self.types.array_of(element.ty, length);
        let place = format!("p + i * {}", self.types.so_far()[element.ty].size);
        let each = format!("for (__chaski_size i = 0; i < {length}; i++)");
        self.add_mirror(name, Mirror::Array, vec![("items".into(), items)], |_, _| Conversion {
            load: format!("{each} {}", element.load(&place, "v[i]")),
            save: format!("{each} {}", element.save(&place, "v[i]")),
        })
    }

    fn optional(&mut self, name: String, mirror: Mirror, inner: Type<'a>) -> Value {
        let (inner, flag) =
            (self.value(inner), self.types.add_plain(TypeKind::Bool, 1, Some("bool")));
        let make = if mirror == Mirror::Unique {
            format!("v.reset(new {}{{}});", inner.name)
        } else {
            "v.emplace();".into()
        };
        self.add_mirror(
            name,
            mirror,
            vec![("has_value".into(), flag), ("value".into(), inner.ty)],
            |_, offsets| {
                let place = format!("p + {}", offsets[1]);
                Conversion {
                    load: format!(
                        "v.reset(); if (*(const bool *)p) {{ {make} {} }}",
                        inner.load(&place, "*v")
                    ),
                    save: format!("*(bool *)p = (bool)v; if (v) {}", inner.save(&place, "*v")),
                }
            },
        )
    }

    fn fields(&mut self, name: String, mirror: Mirror, fields: Vec<(String, Type<'a>)>) -> Value {
        let fields = Vec::from_iter(fields.into_iter().map(|(name, ty)| (name, self.value(ty))));
        let members = fields.iter().map(|(name, value)| (name.clone(), value.ty)).collect();
        self.add_mirror(name, mirror, members, |_, offsets| {
            let each = |convert: fn(&Value, &str, &str) -> String| {
                let parts = fields.iter().zip(offsets);
                parts
                    .map(|((name, value), offset)| {
                        convert(value, &format!("p + {offset}"), &format!("v.{name}"))
                    })
                    .collect()
            };
            Conversion { load: each(Value::load), save: each(Value::save) }
        })
    }

    fn row_of(&mut self, element: TypeId) -> Vec<(String, TypeId)> {
        let (element, word) =
            (self.types.with_const(element, true), self.types.so_far().pointer_size.bytes());
        let size =
            self.types.add_plain(TypeKind::Int { signed: false }, word, Some("unsigned long"));
        vec![("data".into(), self.types.pointer_to(element)), ("size".into(), size)]
    }

    /// `convert` is given the type's name in the glue, and the offsets of the members.
    fn add_mirror(
        &mut self,
        name: String,
        mirror: Mirror,
        members: Vec<(String, TypeId)>,
        convert: impl FnOnce(&str, &[u64]) -> Conversion,
    ) -> Value {
        let (record, ty) = self.types.invent_record(name.clone(), members);
        let offsets = Vec::from_iter(
            self.types.so_far().records[record].fields.iter().map(|it| it.bit_offset / 8),
        );
        let (number, own) = (self.mirrors.len(), format!("__chaski_value_{}", self.mirrors.len()));
        let Conversion { load, save } = convert(&own, &offsets);
        self.facade.helpers.extend([
            format!("using {own} = {name};"),
            format!("static void __chaski_load_{number}(const char *p, {own} &v) {{ {load} }}"),
            format!("static void __chaski_save_{number}(char *p, const {own} &v) {{ {save} }}"),
        ]);
        self.facade.cxx.mirrors.insert(record, mirror);
        let value = Value { ty, name: own, number: Some(number) };
        self.mirrors.insert(name, value.clone());
        value
    }
}

/// Declares the length `n` and the data `d`.
fn read_row(offsets: &[u64], most: u32) -> String {
    format!(
        "__chaski_size n = *(const __chaski_size *)(p + {}); const char *d = *(char *const *)p; if (n > {most}) __chaski_reject();",
        offsets[1]
    )
}

fn write_row(offsets: &[u64], element_size: u64) -> String {
    format!(
        "__chaski_size n = v.size(); char *d = (char *)__chaski_allocate(n * {element_size}, 16, 1); \
         *(char **)p = d; *(__chaski_size *)(p + {}) = n;",
        offsets[1]
    )
}
