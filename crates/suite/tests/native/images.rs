//! Random memory images of awkward types must arrive as they are, however they are printed.

use chaski_model::case::{Form, Object, ObjectId, Pointer, read_bits, write_bits};
use chaski_model::scalar::{float_from_f64, signed};
use chaski_model::test::{Ending, Expected, Root, Step, Test};
use chaski_model::types::{TypeId, TypeKind, Types};
use fastrand::Rng;

use crate::draft::{Draft, Given};
use crate::project::Project;

const C89_TYPES: &str = "
enum colour { RED, GREEN = 5, BLUE = -2 };
typedef enum { READ = 1, WRITE = 2, RUN = 4 } access;
struct scalars { char c; signed char s; unsigned short u; int i; unsigned long l; float f; double d;
                 long double x; enum colour colour; access may; };
struct bits { unsigned a : 3; int b : 5; unsigned : 2; unsigned c : 17; const unsigned d : 4; };
struct node { int key; struct node *next, *const parent; const char *name; void *any; char tag[6]; };
union mixed { char c; double d; int *p; short s[3]; struct { int x, y; } point; };
struct nested { struct bits bits; union mixed u[2]; short grid[3][2]; const int fixed[2];
                struct { long a; } *nameless; unsigned char raw[40]; char names[2][4]; };
typedef struct { const struct scalars inner; int (*rows)[2]; volatile int flag; char **words; } outer;
#define TAKE(name, type) type name##_global; void name(type *p, const type *q, type v) { (void)p; (void)q; (void)v; }
TAKE(scalars, struct scalars) TAKE(bits, struct bits) TAKE(node, struct node)
TAKE(mixed, union mixed) TAKE(nested, struct nested) TAKE(wrapped, outer) TAKE(byte, char)
";

const MODERN_TYPES: &str = "
typedef int lanes __attribute__((vector_size(16)));
struct modern { _Bool b; __int128 big; unsigned __int128 huge; long long ll; _Complex double z;
                _Complex float w; lanes v; union { int i; float f; struct { char lo, hi; }; };
                struct { int *p; long n; }; };
struct __attribute__((packed)) packed { char c; int i; char *p; };
struct aligned { _Alignas(64) int i; };
struct flexible { int count; struct node *items[]; };
TAKE(modern, struct modern) TAKE(packed, struct packed) TAKE(aligned, struct aligned)
void flexible(struct flexible *p) { (void)p; }
";

/// A scalar inside a type.
struct Leaf {
    path: Vec<Step>,
    ty: TypeId,
    bit: u64,
    width: u8,
}

/// The scalars of a value, through one member of each union.
fn leaves(types: &Types, rng: &mut Rng, whole: Leaf, spare: u64, found: &mut Vec<Leaf>) {
    let part = |step, ty: TypeId, bit: u64, width: Option<u8>| Leaf {
        path: [&whole.path[..], &[step]].concat(),
        ty,
        bit: whole.bit + bit,
        width: width.unwrap_or((types[ty].size * 8) as u8),
    };
    let flexible = match types[whole.ty].kind {
        TypeKind::Array { element, length: None } => Some((element, spare / types[element].size)),
        _ => None,
    };
    if let Some((element, count)) = types.elements(whole.ty).or(flexible) {
        for index in 0..count {
            let element =
                part(Step::Index(index as u32), element, index * types[element].size * 8, None);
            leaves(types, rng, element, 0, found);
        }
    } else if let Some(record) = types.record(whole.ty) {
        let member = rng.usize(..record.fields.len());
        for (at, field) in
            record.fields.iter().enumerate().filter(|(at, _)| !record.is_union || *at == member)
        {
            let field = part(Step::Field(at as u32), field.ty, field.bit_offset, field.bit_width);
            leaves(types, rng, field, spare, found);
        }
    } else {
        found.push(whole);
    }
}

struct Generator<'a> {
    project: &'a Project,
    draft: Draft<'a>,
    rng: Rng,
    /// Those that pointers may refer to.
    targets: Vec<ObjectId>,
    checks: Vec<(Root, Leaf, Expected)>,
}

impl Generator<'_> {
    fn object(&mut self, element: TypeId, form: Form) -> ObjectId {
        let types = &self.project.unit.types;
        let size = types[element].size;
        let is_flexible = types[element].name.as_deref() == Some("struct flexible");
        let spare = if is_flexible { 8 * self.rng.u64(..4) } else { 0 };
        let most = if size == 1 { 12 } else { 3 };
        let count = if form == Form::Value || is_flexible { 1 } else { self.rng.u64(..most) };
        let on_heap = form != Form::Value && self.rng.u8(..4) == 0;
        let bytes = vec![0; (size * count + spare) as usize];
        let object =
            Object { element, count: count as u32, form, on_heap, bytes, pointers: Vec::new() };
        let id = self.draft.test.case.objects.push(object);
        self.targets.extend((form != Form::Value).then_some(id));
        let mut found = Vec::new();
        for index in 0..count {
            let path = vec![Step::Index(index as u32)];
            let whole = Leaf { path, ty: element, bit: index * size * 8, width: (size * 8) as u8 };
            leaves(types, &mut self.rng, whole, spare, &mut found);
        }
        let density = self.rng.u8(1..=4);
        for leaf in found {
            let is_zero = self.rng.u8(..4) >= density;
            let expected = self.fill(id, &leaf, is_zero);
            if self.rng.u8(..4) == 0 || !is_zero {
                self.checks.push((Root::Object(id), leaf, expected));
            }
        }
        id
    }

    fn fill(&mut self, id: ObjectId, leaf: &Leaf, is_zero: bool) -> Expected {
        let types = &self.project.unit.types;
        let (bits, width) = match types[leaf.ty].kind {
            TypeKind::Pointer(_) if is_zero => return Expected::Null,
            TypeKind::Pointer(target) => {
                let (object, offset) = self.target(target);
                self.draft
                    .edit(id)
                    .set_pointer((leaf.bit / 8) as u32, Some(Pointer::Object { object, offset }));
                return Expected::PointsTo { object, offset };
            }
            TypeKind::Float { bits } => (self.float(bits), bits),
            TypeKind::Bool => (1, leaf.width),
            _ => (self.integer(leaf.width), leaf.width),
        };
        let bytes = &mut self.draft.edit(id).bytes;
        write_bits(bytes, leaf.bit, width, if is_zero { 0 } else { bits });
        let bits = read_bits(bytes, leaf.bit, width);
        match types.signedness(leaf.ty) {
            Some(true) => Expected::Int(signed(bits, width) as u128),
            Some(false) => Expected::Int(bits),
            None => Expected::Float { bits, approximate: false },
        }
    }

    fn integer(&mut self, width: u8) -> u128 {
        let least = 1 << (width - 1);
        let choices = [
            self.rng.u128(..),
            self.rng.u128(..8),
            self.rng.u128(32..127),
            least,
            least - 1,
            u128::MAX,
        ];
        choices[self.rng.usize(..choices.len())]
    }

    fn float(&mut self, width: u8) -> u128 {
        let special = [0.1, -0.0, 1e300, f64::MAX, f64::NAN, f64::NEG_INFINITY, 5e-324, 3.0];
        match self.rng.choice(special).filter(|_| self.rng.bool()) {
            Some(value) => float_from_f64(value, width),
            // A normal number, with more digits than a double has.
            None if width == 80 => {
                float_from_f64(self.rng.f64() * 1e9 + 1.0, width) | self.rng.u128(..2048)
            }
            None => self.rng.u128(..),
        }
    }

    /// A new object of the right type, or any place in an old one.
    fn target(&mut self, pointee: TypeId) -> (ObjectId, u32) {
        let unit = &self.project.unit;
        let old = self.rng.choice(&self.targets).copied();
        let Some(old) = old.filter(|_| self.targets.len() > 3 || self.rng.bool()) else {
            let element = if unit.types[pointee].size == 0 { unit.byte } else { pointee };
            return (self.object(element, Form::Sized), 0);
        };
        let (size, align) =
            (self.draft.edit(old).bytes.len() as u32, unit.types[pointee].align.max(1));
        (old, if self.rng.bool() { 0 } else { self.rng.u32(..=size) / align * align })
    }

    fn test(mut self, name: &str) -> Test {
        let unit = &self.project.unit;
        let mut given = Vec::new();
        for parameter in &unit.functions[self.project.function(name)].parameters {
            given.push(match unit.types.pointee(parameter.ty) {
                Some(pointee) => {
                    let (object, offset) = self.target(pointee);
                    Given::Pointer(Pointer::Object { object, offset })
                }
                None => Given::Object(self.object(parameter.ty, Form::Value)),
            });
        }
        if let [_, _, Given::Object(by_value)] = given[..] {
            // A scalar argument has no variable to look at.
            self.checks.retain(|(root, ..)| name != "byte" || *root != Root::Object(by_value));
            let global = format!("{name}_global");
            let value = self.object(unit.globals[self.project.global(&global)].ty, Form::Value);
            self.draft.set(&global, Given::Object(value));
        }
        self.draft.call(name, &given);
        for (root, leaf, expected) in self.checks {
            self.draft.check(root, &leaf.path, leaf.ty, expected);
        }
        self.draft.ends(Ending::Returns)
    }
}

fn round_trip(project: &Project, functions: &str) {
    let functions: Vec<_> = functions.split(' ').collect();
    let tests = (0..10 * functions.len()).map(|seed| {
        let (draft, rng) = (project.draft(), Rng::with_seed(seed as u64));
        let generator = Generator { project, draft, rng, targets: Vec::new(), checks: Vec::new() };
        generator.test(functions[seed % functions.len()])
    });
    project.accept(&tests.collect::<Vec<_>>());
}

#[test]
fn images_arrive_intact_in_pedantic_c89() {
    round_trip(
        &Project::new(C89_TYPES, "-std=c89 -pedantic"),
        "scalars bits node mixed nested wrapped byte",
    );
}

#[test]
fn images_arrive_intact_in_c11() {
    let project = Project::new(&[C89_TYPES, MODERN_TYPES].concat(), "-std=gnu11");
    round_trip(
        &project,
        "scalars bits node mixed nested wrapped byte modern packed aligned flexible",
    );
}
