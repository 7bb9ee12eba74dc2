//! Holds every term operation against the interpreter, whose fast paths compute them separately.

use std::io;

use chaski_exec::{End, Program, run_main};
use chaski_ir::{Block, Builder, Constant, FuncId, Function, Kind, Linkage, Module, Origin};
use chaski_ir::{Symbol, Terminator, Ty, verify};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_from_f64, mask};
use chaski_model::types::TypeId;
use chaski_model::unit::{Dialect, Unit};
use chaski_solve::{Assignment, Terms, Variable};
use fastrand::Rng;

const SAMPLES: usize = 40;
const INTEGERS: [u8; 14] = [1, 2, 7, 8, 16, 24, 31, 32, 33, 63, 64, 65, 127, 128];
const FLOATS: [u8; 5] = [16, 32, 64, 80, 128];

#[derive(Clone, Copy, Debug)]
struct Sample {
    operator: Operator,
    from: Ty,
    to: Ty,
    a: u128,
    b: u128,
}

/// Bits that are often at a boundary of the type, or at that of a conversion or a shift.
fn operand(random: &mut Rng, ty: Ty) -> u128 {
    let width = ty.bits();
    let power = 1u128 << random.u8(..width);
    let bits = match (ty, random.u8(..8)) {
        (Ty::Float(_), 0..2) => {
            let special = [0.0, -0.0, 0.5, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            float_from_f64(special[random.usize(..special.len())], width)
        }
        (Ty::Float(_), 2..6) => {
            let near_one = [1.0, -1.0, random.f64(), -random.f64()][random.usize(..4)];
            float_from_f64(near_one * 2f64.powi(random.i32(0..130)), width)
        }
        (_, 0) => random.u128(..3),
        (_, 1) => !random.u128(..3),
        (_, 2) => (1u128 << (width - 1)).wrapping_sub(random.u128(..2)),
        (_, 3) => power,
        (_, 4) => random.u128(..=u128::from(width) + 1),
        (_, 5) => random.u128(..power),
        _ => random.u128(..),
    };
    bits & mask(width)
}

fn samples(operator: Operator, from: Ty, to: Ty, random: &mut Rng) -> Vec<Sample> {
    let sample = |_| {
        let a = operand(random, from);
        let b = if operator.is_unary() || random.u8(..8) == 0 { a } else { operand(random, from) };
        Sample { operator, from, to, a, b }
    };
    (0..SAMPLES).map(sample).collect()
}

fn by_terms(Sample { operator, from, to, a, b }: Sample) -> u128 {
    let (mut terms, mut assignment) = (Terms::new(), Assignment::default());
    let [x, y] = [(0, a), (1, b)].map(|(key, bits)| {
        assignment.set(Variable(key), from.bits(), bits);
        terms.variable(Variable(key), from.bits())
    });
    let term = terms.apply(operator, to.bits(), x, if operator.is_unary() { x } else { y });
    terms.evaluate(term, &assignment)
}

/// Runs a `main` that prints the result of each sample as 16 bytes, stray upper bits included.
fn interpret(samples: &[Sample], is_checked: bool) -> (End, Vec<u128>) {
    let declare =
        |name: &str| Function::declared(name.into(), Linkage::External, Origin::Unit, false);
    let mut builder = Builder::new(declare("main"), Default::default());
    let symbol = Symbol::Function(FuncId::new(1));
    let callee =
        builder.function.new_constant(Ty::Pointer, Constant::Address { symbol, offset: 0 });
    let [stream, position, size] = [1, 0, 16].map(|number| builder.size(number));
    let buffer = builder.value(Kind::Allocate { size, align: 16 }, Ty::Pointer);
    for &Sample { operator, from, to, a, b } in samples {
        let a = builder.bits(from, a);
        let b = if operator.is_unary() { a } else { builder.bits(from, b) };
        let kind = if is_checked {
            Kind::Checked { operator, a, b }
        } else {
            Kind::Compute { operator, a, b }
        };
        let result = builder.value(kind, to);
        let wide = builder.resize(result, Ty::Int(128));
        builder.store(buffer, wide, 16);
        let arguments = vec![stream, position, buffer, size];
        builder.effect(Kind::Call { callee, arguments, variadic: None });
    }
    let terminator = Terminator::Return(vec![builder.bits(Ty::Int(32), 0)]);
    let Builder { function: mut main, instructions, .. } = builder;
    main.blocks.push(Block { parameters: Vec::new(), instructions, terminator, position: None });
    let functions = [main, declare("__chaski_stream_put")].into_iter().collect();
    let module = Module { functions, ..Module::default() };
    verify(&module).unwrap();

    let (program, mut output) = (Program::new(empty_unit(), module), Vec::new());
    let finished = run_main(&program, &[], &mut io::empty(), &mut output, &mut io::sink());
    (finished.end, output.as_chunks().0.iter().copied().map(u128::from_le_bytes).collect())
}

fn empty_unit() -> Unit {
    Unit {
        source: "operations.c".into(),
        dialect: Dialect::C11,
        byte: TypeId::new(0),
        character: TypeId::new(0),
        types: Default::default(),
        functions: Default::default(),
        globals: Default::default(),
        labels: Default::default(),
        objectives: Default::default(),
        adapters: Default::default(),
        names: Default::default(),
        constant_conditions: Vec::new(),
        outline: Default::default(),
        caveats: Default::default(),
        hints: Default::default(),
        cxx: None,
    }
}

fn agree(operator: Operator, from: Ty, to: Ty, random: &mut Rng) {
    let samples = samples(operator, from, to, random);
    let (end, results) = interpret(&samples, false);
    assert_eq!((end, results.len()), (End::Exited(0), samples.len()));
    for (sample, result) in samples.into_iter().zip(results) {
        assert_eq!(result, by_terms(sample), "{sample:x?}");
    }
}

/// For operators whose result is one bit, or has the type of their operands.
fn agree_within(operators: &[Operator], types: &[Ty]) {
    let mut random = Rng::with_seed(1);
    for &operator in operators {
        for &ty in types {
            agree(operator, ty, if operator.is_predicate() { Ty::Int(1) } else { ty }, &mut random);
        }
    }
}

#[test]
fn integers() {
    let types = INTEGERS.map(Ty::Int);
    agree_within(&[Add, Sub, Mul, UnsignedDiv, SignedDiv, UnsignedRem, SignedRem], &types);
    agree_within(&[And, Or, Xor, ShiftLeft, ShiftRightLogical, ShiftRightArithmetic], &types);
    agree_within(&[SignedAddOverflows, SignedSubOverflows, SignedMulOverflows], &types);
    agree_within(&[UnsignedAddOverflows, UnsignedMulOverflows], &types);
    agree_within(&[CountOnes, LeadingZeros, TrailingZeros, ReverseBits], &types);
    agree_within(&[SwapBytes], &[16, 32, 48, 64, 128].map(Ty::Int));
}

#[test]
fn comparisons() {
    let operators =
        [Equal, NotEqual, UnsignedLess, UnsignedLessOrEqual, SignedLess, SignedLessOrEqual];
    agree_within(&operators, &INTEGERS.map(Ty::Int));
    agree_within(&operators, &[Ty::Pointer]);
    let relations = Vec::from_iter((0..16).map(|set| FloatCompare(Relations(set))));
    agree_within(&relations, &FLOATS.map(Ty::Float));
}

#[test]
fn floats() {
    agree_within(&[FloatAdd, FloatSub, FloatMul, FloatDiv], &FLOATS.map(Ty::Float));
}

#[test]
fn conversions() {
    let random = &mut Rng::with_seed(2);
    for integer in INTEGERS.map(Ty::Int) {
        agree(Resize, Ty::Pointer, integer, random);
        for other in INTEGERS.map(Ty::Int) {
            agree(Resize, integer, other, random);
            if integer.bits() <= other.bits() {
                agree(SignExtend, integer, other, random);
            }
        }
        for float in FLOATS.map(Ty::Float) {
            agree(SignedToFloat, integer, float, random);
            agree(UnsignedToFloat, integer, float, random);
            agree(FloatToSigned, float, integer, random);
            agree(FloatToUnsigned, float, integer, random);
        }
    }
    for from in FLOATS {
        for to in FLOATS {
            agree(FloatConvert, Ty::Float(from), Ty::Float(to), random);
        }
    }
}

#[test]
fn checked_arithmetic_faults_exactly_when_it_overflows() {
    let random = &mut Rng::with_seed(3);
    let tests = [(Add, SignedAddOverflows), (Sub, SignedSubOverflows), (Mul, SignedMulOverflows)];
    for (operator, test) in tests {
        for sample in INTEGERS.map(Ty::Int).map(|ty| samples(operator, ty, ty, random)).concat() {
            let overflows = by_terms(Sample { operator: test, to: Ty::Int(1), ..sample }) == 1;
            match interpret(&[sample], true) {
                (End::Fault(fault), _) if overflows => {
                    assert_eq!(fault.kind, FaultKind::SignedOverflow);
                }
                ran => {
                    assert!(!overflows, "{sample:x?}");
                    assert_eq!(ran, (End::Exited(0), vec![by_terms(sample)]), "{sample:x?}");
                }
            }
        }
    }
}
