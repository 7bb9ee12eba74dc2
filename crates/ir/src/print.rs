//! The IR as text, for people to read.

use std::fmt::{self, Display, Formatter};

use chaski_model::scalar::{Operator, Relations, float_to_f64, mask, signed};

use crate::{
    Constant, Contents, Data, Edge, Function, Instruction, Kind, Linkage, Module, Overlap,
    Position, Terminator, Ty, Value,
};

impl Display for Ty {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(out, "i{bits}"),
            Self::Float(bits) => write!(out, "f{bits}"),
            Self::Pointer => write!(out, "ptr"),
        }
    }
}

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for data in &self.data {
            self.write_data(out, data)?;
        }
        for (name, symbol) in &self.aliases {
            writeln!(out, "alias @{name} = @{}", self.name(*symbol))?;
        }
        for (role, ids) in [("constructor", &self.constructors), ("destructor", &self.destructors)]
        {
            for &id in ids {
                writeln!(out, "{role} @{}", self.functions[id].name)?;
            }
        }
        self.functions.iter().try_for_each(|function| Printer { module: self, function }.fmt(out))
    }
}

impl Module {
    fn write_data(&self, out: &mut Formatter, data: &Data) -> fmt::Result {
        let Data { name, size, align, .. } = data;
        let kind = if data.is_constant { "constant" } else { "data" };
        write!(out, "{}{kind} @{name}, size {size}, align {align}", prefix(data.linkage))?;
        match &data.contents {
            Contents::Declared => {}
            Contents::Unsupported(reason) => write!(out, " = unsupported {reason:?}")?,
            Contents::Defined { bytes, .. } => write!(out, " = \"{}\"", bytes.escape_ascii())?,
        }
        for &(offset, constant) in data.relocations() {
            write!(out, ", {} at {offset}", self.constant(Ty::Pointer, constant))?;
        }
        writeln!(out)
    }

    fn constant(&self, ty: Ty, constant: Constant) -> String {
        match (constant, ty) {
            (Constant::Undefined, _) => "undefined".into(),
            (Constant::Address { symbol, offset: 0 }, _) => format!("@{}", self.name(symbol)),
            (Constant::Address { symbol, offset }, _) => {
                format!("@{}{offset:+}", self.name(symbol))
            }
            (Constant::Bits(0), Ty::Pointer) => "null".into(),
            (Constant::Bits(bits), Ty::Pointer) => format!("{bits:#x}"),
            (Constant::Bits(bits), Ty::Int(1)) => (bits == 1).to_string(),
            (Constant::Bits(bits), Ty::Int(width)) => signed(bits, width).to_string(),
            (Constant::Bits(bits), Ty::Float(width)) => format!("{:?}", float_to_f64(bits, width)),
        }
    }
}

fn prefix(linkage: Linkage) -> &'static str {
    match linkage {
        Linkage::External => "",
        Linkage::Internal => "internal ",
        Linkage::Weak => "weak ",
        Linkage::Repeated => "repeated ",
    }
}

/// Spells a Rust variant as a keyword: `SignedLess` is `signed_less`.
fn keyword(variant: impl fmt::Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && !word.is_empty() {
            word.push('_');
        }
        word.push(letter.to_ascii_lowercase());
    }
    word
}

fn operator_name(operator: Operator) -> String {
    let Operator::FloatCompare(Relations(set)) = operator else { return keyword(operator) };
    let signs = [
        (Relations::LESS, '<'),
        (Relations::GREATER, '>'),
        (Relations::EQUAL, '='),
        (Relations::UNORDERED, '?'),
    ];
    let signs: String = signs.iter().filter(|sign| set & sign.0 != 0).map(|sign| sign.1).collect();
    format!("float_compare[{signs}]")
}

fn access(align: u32, volatile: bool) -> String {
    format!("align {align}{}", if volatile { ", volatile" } else { "" })
}

struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Function { name, linkage, variadic, blocks, .. } = self.function;
        let variadic = if *variadic { "variadic " } else { "" };
        if blocks.is_empty() {
            return writeln!(out, "{}{variadic}function @{name}", prefix(*linkage));
        }
        writeln!(out, "{}{variadic}function @{name} {{", prefix(*linkage))?;
        for (id, block) in blocks.iter_enumerated() {
            writeln!(out, "b{}({}):", id.index(), self.definitions(&block.parameters))?;
            for instruction in &block.instructions {
                write_line(out, &self.instruction(instruction), instruction.position)?;
            }
            write_line(out, &self.terminator(&block.terminator), block.position)?;
        }
        writeln!(out, "}}")
    }
}

fn write_line(out: &mut Formatter, text: &str, position: Option<Position>) -> fmt::Result {
    match position {
        Some(position) => writeln!(out, "    {text}  ; line {}", position.line),
        None => writeln!(out, "    {text}"),
    }
}

impl Printer<'_> {
    fn value(&self, value: Value) -> String {
        let info = self.function.values[value];
        let constant = info.constant.map(|constant| self.module.constant(info.ty, constant));
        constant.unwrap_or_else(|| format!("v{}", value.index()))
    }

    fn values(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn definitions(&self, values: &[Value]) -> String {
        let typed = |&value: &Value| format!("{}: {}", self.value(value), self.function.ty(value));
        values.iter().map(typed).collect::<Vec<_>>().join(", ")
    }

    fn instruction(&self, Instruction { results, kind, .. }: &Instruction) -> String {
        let mut text = self.operation(kind);
        if let (&Kind::Load { needed, .. }, &[result, ..]) = (kind, &results[..])
            && needed != mask(self.function.ty(result).bits())
        {
            text += &format!(", needs {needed:#x}");
        }
        if results.is_empty() { text } else { format!("{} = {text}", self.definitions(results)) }
    }

    fn operation(&self, kind: &Kind) -> String {
        let mut operands = Vec::new();
        kind.for_each_operand(|operand| operands.push(operand));
        let all = self.values(&operands);
        match *kind {
            Kind::Compute { operator, a, .. } if operator.is_unary() => {
                format!("{} {}", operator_name(operator), self.value(a))
            }
            Kind::Compute { operator, .. } => format!("{} {all}", operator_name(operator)),
            Kind::Checked { operator, .. } => format!("checked_{} {all}", keyword(operator)),
            Kind::Check { fault, .. } => format!("check {all} else {}", keyword(fault)),
            Kind::Select { .. } => format!("select {all}"),
            Kind::Allocate { align, .. } => format!("allocate {all}, align {align}"),
            Kind::SaveStack | Kind::VariadicArguments => keyword(kind),
            Kind::RestoreStack(_) => format!("restore_stack {all}"),
            Kind::BeginLifetime(_) => format!("begin_lifetime {all}"),
            Kind::EndLifetime(_) => format!("end_lifetime {all}"),
            Kind::Offset { scale, .. } => format!("offset {all} * {scale}"),
            Kind::Load { align, volatile, .. } => {
                format!("load {all}, {}", access(align, volatile))
            }
            Kind::Store { align, volatile, carried, .. } => {
                let carried = carried.map_or_else(String::new, |carried| {
                    format!(", carries {:#x} of {}", carried.bits, self.value(carried.from))
                });
                let operands = self.values(&operands[..2]);
                format!("store {operands}, {}{carried}", access(align, volatile))
            }
            Kind::Copy { overlap: Overlap::Forbidden, .. } => format!("copy {all}"),
            Kind::Copy { overlap: Overlap::Allowed, .. } => format!("move {all}"),
            Kind::Fill { .. } => format!("fill {all}"),
            Kind::Call { callee, ref arguments, variadic } => {
                let extras = variadic.map(|buffer| format!(", variadic {}", self.value(buffer)));
                let (callee, arguments) = (self.value(callee), self.values(arguments));
                format!("call {callee}({arguments}){}", extras.unwrap_or_default())
            }
            Kind::Label { label, predicate: None } => format!("label {}", label.index()),
            Kind::Label { label, .. } => format!("label {} if {all}", label.index()),
            Kind::View { pointee, .. } => format!("view {all} as type {}", pointee.index()),
            Kind::ExpectVariadic(ty) => format!("expect_variadic type {}", ty.index()),
            Kind::UnsignedIndex(_) => format!("unsigned_index {all}"),
            Kind::Unsupported(ref reason) => format!("unsupported {reason:?}"),
        }
    }

    fn edge(&self, edge: &Edge) -> String {
        format!("b{}({})", edge.target.index(), self.values(&edge.arguments))
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let own = self.values(terminator.own_operands());
        match terminator {
            Terminator::Jump(edge) => format!("jump {}", self.edge(edge)),
            Terminator::Branch { if_true, if_false, .. } => {
                format!("branch {own}, {}, {}", self.edge(if_true), self.edge(if_false))
            }
            Terminator::Switch { cases, default, .. } => {
                let case = |(bits, edge): &(u128, Edge)| format!("{bits}: {}, ", self.edge(edge));
                let cases: String = cases.iter().map(case).collect();
                format!("switch {own}, {cases}default: {}", self.edge(default))
            }
            Terminator::Return(_) => format!("return {own}").trim_end().into(),
            Terminator::Unreachable => "unreachable".into(),
        }
    }
}
