//! The grammar of operands: names, constants and constant expressions.

use chaski_model::scalar::float_from_f64;

use super::instructions::{binary_operator, conversion};
use super::lexer::Token;
use super::parser::{Parser, unexpected};
use crate::llvm::Attempt;
use crate::llvm::syntax::{Operand, Typed, unescape};
use crate::llvm::types::{LIMB_BITS, Type, TypeRef, Types};

/// Whether a word is a constant or opens one, as opposed to being an attribute.
pub fn starts_constant(word: &str) -> bool {
    matches!(word, "true" | "false" | "null" | "zeroinitializer" | "undef" | "poison")
        || matches!(word, "blockaddress" | "splat" | "getelementptr" | "bitcast" | "icmp" | "fcmp")
        || binary_operator(word).or(conversion(word)).is_some()
}

impl<'a> Parser<'a, '_> {
    pub fn typed(&mut self) -> Attempt<Typed<'a>> {
        let ty = self.ty()?;
        Ok(Typed { ty, operand: self.operand(ty)? })
    }

    pub fn operand(&mut self, ty: TypeRef) -> Attempt<Operand<'a>> {
        Ok(match self.next()? {
            Token::Local(name) => Operand::Local(name),
            Token::Global(name) => {
                self.module.mentioned.insert(name);
                Operand::Global(name)
            }
            token @ Token::Integer(digits) => match self.module.types[ty] {
                Type::WideInt(bits) => Operand::Limbs(limbs(digits, bits)),
                _ => Operand::Bits(digits.parse::<i128>().or_else(|_| unexpected(token))? as u128),
            },
            token @ (Token::Decimal(_) | Token::Hexadecimal(_)) => {
                let width = self.module.types.scalar(ty)?.bits();
                Operand::Bits(float(token, width).map_or_else(|| unexpected(token), Ok)?)
            }
            Token::Bytes(text) => Operand::Bytes(unescape(text)),
            Token::Word("true") => Operand::Bits(1),
            Token::Word("false" | "null" | "zeroinitializer") => Operand::Zero,
            Token::Word("undef" | "poison") => Operand::Undefined,
            Token::Word("blockaddress") => self.block_address()?,
            Token::Word("splat") => {
                self.sign('(')?;
                let lane = self.nested(Self::typed)?;
                self.sign(')')?;
                Operand::Splat(Box::new(lane))
            }
            Token::Word(opcode) => {
                let operation = self.nested(|parser| parser.constant_expression(opcode))?;
                Operand::Expression(Box::new(operation))
            }
            Token::Sign('<') if self.eat_sign('{') => {
                let fields = self.aggregate('}')?;
                self.sign('>')?;
                fields
            }
            Token::Sign('<') => self.aggregate('>')?,
            Token::Sign('{') => self.aggregate('}')?,
            Token::Sign('[') => self.aggregate(']')?,
            token => return unexpected(token),
        })
    }

    /// The target of an alias, whose type is left out before a constant expression.
    pub fn aliasee(&mut self) -> Attempt<Operand<'a>> {
        self.eat(Token::Word("ptr"));
        self.operand(Types::POINTER)
    }

    fn aggregate(&mut self, close: char) -> Attempt<Operand<'a>> {
        self.nested(|parser| parser.list(close, Self::typed)).map(Operand::Aggregate)
    }

    fn block_address(&mut self) -> Attempt<Operand<'a>> {
        self.sign('(')?;
        let function = self.global()?;
        self.sign(',')?;
        let label = self.local()?;
        self.sign(')')?;
        Ok(Operand::BlockAddress { function, label })
    }
}

/// A decimal number in two's complement.
fn limbs(digits: &str, bits: u32) -> Vec<u64> {
    let mut limbs = vec![0u64; bits.div_ceil(LIMB_BITS) as usize];
    let sign = if digits.starts_with('-') { -1 } else { 1 };
    for digit in digits.chars().filter_map(|digit| digit.to_digit(10)) {
        let mut carry = sign * i128::from(digit);
        for limb in &mut limbs {
            let sum = i128::from(*limb) * 10 + carry;
            (*limb, carry) = (sum as u64, sum >> LIMB_BITS);
        }
    }
    limbs
}

/// A `float` is written as the `double` of the same value; other formats have a letter.
fn float(token: Token, width: u8) -> Option<u128> {
    let hexadecimal = |digits: &str| u128::from_str_radix(digits, 16).ok();
    let double = match token {
        Token::Decimal(text) => text.parse().ok()?,
        Token::Hexadecimal(text) => match text.split_at(1) {
            ("K" | "H", digits) => return hexadecimal(digits),
            ("L", low_half_first) => return Some(hexadecimal(low_half_first)?.rotate_left(64)),
            _ => f64::from_bits(hexadecimal(text)? as u64),
        },
        _ => return None,
    };
    if double.is_nan() && width == 32 {
        // Converting would make a signalling NaN quiet.
        let bits = u128::from(double.to_bits());
        return Some((bits >> 63 << 31) | (bits >> 29 & 0x7fff_ffff));
    }
    Some(float_from_f64(double, width))
}
