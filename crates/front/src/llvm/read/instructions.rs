//! The grammar of instructions, in the order of the language reference.

use chaski_model::scalar::{Operator, Relations};

use super::lexer::Token;
use super::parser::{Parser, unexpected};
use crate::llvm::Attempt;
use crate::llvm::syntax::{Access, Call, Callee, Clause, Instruction, Operand, Operation, Typed};
use crate::llvm::types::Types;

/// A constant expression puts its operands in parentheses, and gives each one a type.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Instruction,
    Constant,
}

impl<'a> Parser<'a, '_> {
    /// Appends what the statement says. What cannot be read becomes [`Operation::Unknown`].
    pub fn instruction(&mut self, instructions: &mut Vec<Instruction<'a>>) {
        let mut result = None;
        if let [Token::Local(name), Token::Sign('='), rest @ ..] = self.rest {
            (result, self.rest) = (Some(*name), rest);
        }
        let statement = self.rest;
        let location = statement.windows(2).rev().find_map(|pair| match pair {
            [Token::Metadata("dbg"), Token::Metadata(node)] => node.parse().ok(),
            _ => None,
        });
        let is_check = statement.contains(&Token::Metadata("nosanitize"));
        let operation = (self.operation())
            .unwrap_or_else(|what| Operation::Unknown { what, targets: labels(statement) });
        let is_call = matches!(operation, Operation::Call(_));
        instructions.push(Instruction { result, operation, location, is_check });

        if is_call && let Some(normal) = labels(statement).first() {
            let operation = Operation::Jump(normal);
            instructions.push(Instruction { result: None, operation, location, is_check });
        }
    }

    fn operation(&mut self) -> Attempt<Operation<'a>> {
        if let Some(Token::Hash(_)) = self.peek() {
            return Ok(Operation::Nothing);
        }
        Ok(match self.word()? {
            "ret" if self.eat(Token::Word("void")) => Operation::Return(None),
            "ret" => Operation::Return(Some(self.typed()?)),
            "br" => self.branch()?,
            "switch" => self.switch()?,
            "indirectbr" => Operation::IndirectJump(self.typed()?, labels(self.rest)),
            "unreachable" => Operation::Unreachable,
            "landingpad" => self.landing_pad()?,
            "resume" => Operation::Resume(self.typed()?),
            "fneg" => Operation::FloatNegate(self.flagged()?),
            "extractelement" => Operation::ExtractElement(self.operands()?),
            "insertelement" => Operation::InsertElement(self.operands()?),
            "shufflevector" => Operation::Shuffle(self.operands()?),
            "extractvalue" => Operation::ExtractValue(self.typed()?, self.path()?),
            "insertvalue" => Operation::InsertValue(self.operands()?, self.path()?),
            "alloca" => self.alloca()?,
            "fence" => Operation::Nothing,
            opcode @ ("load" | "store" | "cmpxchg" | "atomicrmw") => self.access(opcode)?,
            "phi" => self.phi()?,
            "select" => Operation::Select(self.operands()?),
            "freeze" => Operation::Freeze(self.typed()?),
            "call" | "invoke" | "tail" | "musttail" | "notail" => self.call()?,
            "callbr" => return Err("inline assembly".into()),
            opcode => self.computation(opcode, Form::Instruction)?,
        })
    }

    pub fn constant_expression(&mut self, opcode: &str) -> Attempt<Operation<'a>> {
        let operation = self.computation(opcode, Form::Constant)?;
        self.sign(')')?;
        Ok(operation)
    }

    /// What may be either an instruction or a constant expression.
    fn computation(&mut self, opcode: &str, form: Form) -> Attempt<Operation<'a>> {
        let flags = self.opening(form);
        if let Some(operator) = binary_operator(opcode) {
            return self.pair(form).map(|(a, b)| Operation::Binary(operator, a, b));
        }
        if let Some(operator) =
            conversion(opcode).or((opcode == "bitcast").then_some(Operator::Resize))
        {
            let value = self.typed()?;
            self.expect(Token::Word("to"))?;
            return Ok(match opcode {
                "bitcast" => Operation::Bitcast(value, self.ty()?),
                _ => Operation::Convert(operator, value, self.ty()?),
            });
        }
        match (opcode, flags?) {
            ("frem", _) => self.pair(form).map(|(a, b)| Operation::FloatRemainder(a, b)),
            ("icmp", Some(predicate)) => {
                let (operator, swapped) = integer_comparison(predicate)?;
                let (a, b) = self.pair(form)?;
                let (a, b) = if swapped { (b, a) } else { (a, b) };
                Ok(Operation::Binary(operator, a, b))
            }
            ("fcmp", Some(predicate)) => {
                let operator = float_comparison(predicate)?;
                self.pair(form).map(|(a, b)| Operation::Binary(operator, a, b))
            }
            ("getelementptr", _) => self.element_pointer(),
            _ => Err(format!("the LLVM instruction `{opcode}`")),
        }
    }

    /// Skips to the first type, and gives the last word before it: a comparison's predicate.
    fn opening(&mut self, form: Form) -> Attempt<Option<&'a str>> {
        let mut last = None;
        if form == Form::Constant {
            while !self.eat_sign('(') {
                match self.peek() {
                    Some(Token::Word("inrange")) => self.skip_attribute()?,
                    _ => last = Some(self.word()?),
                }
            }
        } else if let [.., Token::Word(word)] = self.flags()? {
            last = Some(word);
        }
        Ok(last)
    }

    fn pair(&mut self, form: Form) -> Attempt<(Typed<'a>, Typed<'a>)> {
        let a = self.typed()?;
        self.sign(',')?;
        let ty = if form == Form::Constant { self.ty()? } else { a.ty };
        Ok((a, Typed { ty, operand: self.operand(ty)? }))
    }

    fn flagged(&mut self) -> Attempt<Typed<'a>> {
        self.flags()?;
        self.typed()
    }

    fn operands<const N: usize>(&mut self) -> Attempt<Box<[Typed<'a>; N]>> {
        let mut operands = vec![self.flagged()?];
        while operands.len() < N {
            self.sign(',')?;
            operands.push(self.typed()?);
        }
        operands.try_into().map_err(|_| "too many operands".into())
    }

    /// Takes a comma that another operand follows, rather than an alignment or metadata.
    fn has_more(&mut self) -> bool {
        let ends =
            matches!(self.rest, [_, Token::Metadata(_) | Token::Word("align" | "addrspace"), ..]);
        !ends && self.eat_sign(',')
    }

    fn more<T>(&mut self, item: impl Fn(&mut Self) -> Attempt<T>) -> Attempt<Vec<T>> {
        std::iter::from_fn(|| self.has_more().then(|| item(self))).collect()
    }

    fn path(&mut self) -> Attempt<Vec<u64>> {
        self.more(Self::number)
    }

    fn label(&mut self) -> Attempt<&'a str> {
        self.sign(',')?;
        self.expect(Token::Word("label"))?;
        self.local()
    }

    fn branch(&mut self) -> Attempt<Operation<'a>> {
        if self.eat(Token::Word("label")) {
            return self.local().map(Operation::Jump);
        }
        Ok(Operation::Branch {
            condition: self.typed()?,
            if_true: self.label()?,
            if_false: self.label()?,
        })
    }

    fn switch(&mut self) -> Attempt<Operation<'a>> {
        let (value, default) = (self.typed()?, self.label()?);
        self.sign('[')?;
        let mut cases = Vec::new();
        while !self.eat_sign(']') {
            let bits = match self.typed()?.operand {
                Operand::Bits(bits) => bits,
                Operand::Zero => 0,
                _ => return Err("a case wider than 128 bits".into()),
            };
            cases.push((bits, self.label()?));
        }
        Ok(Operation::Switch { value, default, cases })
    }

    fn alloca(&mut self) -> Attempt<Operation<'a>> {
        self.flags()?;
        let (ty, count) = (self.ty()?, self.more(Self::typed)?.pop());
        Ok(Operation::Alloca { ty, count, align: self.trailing_align().unwrap_or(1) })
    }

    fn access(&mut self, opcode: &str) -> Attempt<Operation<'a>> {
        let flags = self.flags()?;
        // Another thread may have written what an atomic operation reads.
        let volatile = matches!(opcode, "cmpxchg" | "atomicrmw")
            || flags.iter().any(|flag| matches!(flag, Token::Word("volatile" | "atomic")));
        let access = Access { align: self.trailing_align().unwrap_or(1), volatile };
        Ok(match (opcode, flags) {
            ("load", _) => {
                let ty = self.ty()?;
                self.sign(',')?;
                Operation::Load { ty, address: self.typed()?, access }
            }
            ("store", _) => {
                let [value, address] = *self.operands()?;
                Operation::Store { value, address, access }
            }
            ("atomicrmw", [.., Token::Word(change)]) => {
                Operation::Modify(change, self.operands()?, access)
            }
            _ => Operation::CompareExchange(self.operands()?, access),
        })
    }

    fn element_pointer(&mut self) -> Attempt<Operation<'a>> {
        let ty = self.ty()?;
        self.sign(',')?;
        Ok(Operation::ElementPointer { ty, base: self.typed()?, indices: self.more(Self::index)? })
    }

    /// Before version 19, `inrange` stood here.
    fn index(&mut self) -> Attempt<Typed<'a>> {
        self.eat(Token::Word("inrange"));
        self.typed()
    }

    fn landing_pad(&mut self) -> Attempt<Operation<'a>> {
        let (ty, mut clauses) = (self.ty()?, Vec::new());
        while let Some(Token::Word(kind)) = self.peek() {
            self.next()?;
            if kind == "cleanup" {
                continue;
            }
            clauses.push(match (kind, self.typed()?.operand) {
                ("catch", description) => Clause::Catch(description),
                (_, Operand::Zero) => Clause::Forbid,
                _ => return Err("a list of the exceptions that a function may throw".into()),
            });
        }
        Ok(Operation::LandingPad(ty, clauses))
    }

    pub fn attribute_group(&self) -> Option<&'a str> {
        self.rest.iter().find_map(|token| match token {
            Token::Hash(group) => Some(*group),
            _ => None,
        })
    }

    fn phi(&mut self) -> Attempt<Operation<'a>> {
        self.flags()?;
        let ty = self.ty()?;
        let mut incoming = Vec::new();
        while self.eat_sign('[') {
            let operand = self.operand(ty)?;
            self.sign(',')?;
            incoming.push((operand, self.local()?));
            self.sign(']')?;
            self.has_more();
        }
        Ok(Operation::Phi(ty, incoming))
    }

    fn call(&mut self) -> Attempt<Operation<'a>> {
        self.flags()?;
        let returns = self.ty()?;
        let signature = self.eat_sign('(').then(|| self.parameters()).transpose()?;
        let named =
            signature.and_then(|(parameters, variadic)| variadic.then_some(parameters.len()));
        let callee = self.callee()?;
        if matches!(callee, Callee::Operand(Operand::Global(name)) if name.starts_with("llvm.dbg."))
        {
            return Ok(Operation::Nothing);
        }
        self.sign('(')?;
        let arguments = self.list(')', Self::argument)?;
        let (attribute_group, landing_pad) =
            (self.attribute_group(), labels(self.rest).get(1).copied());
        Ok(Operation::Call(Call {
            returns,
            callee,
            arguments,
            named,
            attribute_group,
            landing_pad,
        }))
    }

    fn callee(&mut self) -> Attempt<Callee<'a>> {
        if !self.eat(Token::Word("asm")) {
            return self.operand(Types::POINTER).map(Callee::Operand);
        }
        while let Some(Token::Word(_)) = self.peek() {
            self.next()?;
        }
        match [self.next()?, self.next()?, self.next()?] {
            [Token::String(template), _, Token::String(constraints)] => {
                Ok(Callee::Assembly { template, constraints })
            }
            [token, ..] => unexpected(token),
        }
    }
}

fn labels<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let label = |pair: &[Token<'a>]| match pair {
        [Token::Word("label"), Token::Local(name)] => Some(*name),
        _ => None,
    };
    tokens.windows(2).filter_map(label).collect()
}

pub fn binary_operator(opcode: &str) -> Option<Operator> {
    Some(match opcode {
        "add" => Operator::Add,
        "sub" => Operator::Sub,
        "mul" => Operator::Mul,
        "udiv" => Operator::UnsignedDiv,
        "sdiv" => Operator::SignedDiv,
        "urem" => Operator::UnsignedRem,
        "srem" => Operator::SignedRem,
        "fadd" => Operator::FloatAdd,
        "fsub" => Operator::FloatSub,
        "fmul" => Operator::FloatMul,
        "fdiv" => Operator::FloatDiv,
        "shl" => Operator::ShiftLeft,
        "lshr" => Operator::ShiftRightLogical,
        "ashr" => Operator::ShiftRightArithmetic,
        "and" => Operator::And,
        "or" => Operator::Or,
        "xor" => Operator::Xor,
        _ => return None,
    })
}

pub fn conversion(opcode: &str) -> Option<Operator> {
    Some(match opcode {
        "trunc" | "zext" | "ptrtoint" | "ptrtoaddr" | "inttoptr" => Operator::Resize,
        "sext" => Operator::SignExtend,
        "fptrunc" | "fpext" => Operator::FloatConvert,
        "fptoui" => Operator::FloatToUnsigned,
        "fptosi" => Operator::FloatToSigned,
        "uitofp" => Operator::UnsignedToFloat,
        "sitofp" => Operator::SignedToFloat,
        _ => return None,
    })
}

/// The operator, and whether it takes the operands the other way round.
fn integer_comparison(predicate: &str) -> Attempt<(Operator, bool)> {
    let operator = match predicate {
        "eq" => Operator::Equal,
        "ne" => Operator::NotEqual,
        "ult" | "ugt" => Operator::UnsignedLess,
        "ule" | "uge" => Operator::UnsignedLessOrEqual,
        "slt" | "sgt" => Operator::SignedLess,
        "sle" | "sge" => Operator::SignedLessOrEqual,
        _ => return Err(format!("the comparison `{predicate}`")),
    };
    Ok((operator, predicate.contains('g')))
}

fn float_comparison(predicate: &str) -> Attempt<Operator> {
    /// In the order of the sets of relations that they stand for.
    const PREDICATES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
        "ult", "ule", "une", "true",
    ];
    let set = PREDICATES.iter().position(|known| *known == predicate);
    let set = set.ok_or_else(|| format!("the comparison `{predicate}`"))?;
    Ok(Operator::FloatCompare(Relations(set as u8)))
}
