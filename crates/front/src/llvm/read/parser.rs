//! A cursor over one statement, and the grammar of types and attributes.

use std::str::FromStr;

use chaski_ir::Ty;

use super::lexer::Token;
use crate::llvm::Attempt;
use crate::llvm::syntax::{Argument, Attributes, Module, Operand, Typed};
use crate::llvm::types::{Type, TypeRef};

const MAX_NESTING: u32 = 100;

pub struct Parser<'a, 'p> {
    pub rest: &'p [Token<'a>],
    pub module: &'p mut Module<'a>,
    nesting: u32,
}

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(tokens: &'p [Token<'a>], module: &'p mut Module<'a>) -> Self {
        Self { rest: tokens, module, nesting: 0 }
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.rest.first().copied()
    }

    pub fn next(&mut self) -> Attempt<Token<'a>> {
        self.rest.split_off_first().copied().ok_or_else(|| "a statement that ends too early".into())
    }

    pub fn eat(&mut self, token: Token) -> bool {
        self.peek() == Some(token) && self.next().is_ok()
    }

    pub fn eat_sign(&mut self, sign: char) -> bool {
        self.eat(Token::Sign(sign))
    }

    pub fn expect(&mut self, expected: Token) -> Attempt<()> {
        let token = self.next()?;
        if token == expected { Ok(()) } else { unexpected(token) }
    }

    pub fn sign(&mut self, sign: char) -> Attempt<()> {
        self.expect(Token::Sign(sign))
    }

    pub fn word(&mut self) -> Attempt<&'a str> {
        match self.next()? {
            Token::Word(word) => Ok(word),
            token => unexpected(token),
        }
    }

    pub fn local(&mut self) -> Attempt<&'a str> {
        match self.next()? {
            Token::Local(name) => Ok(name),
            token => unexpected(token),
        }
    }

    pub fn global(&mut self) -> Attempt<&'a str> {
        match self.next()? {
            Token::Global(name) => Ok(name),
            token => unexpected(token),
        }
    }

    pub fn number<T: FromStr>(&mut self) -> Attempt<T> {
        match self.next()? {
            token @ Token::Integer(digits) => digits.parse().or_else(|_| unexpected(token)),
            token => unexpected(token),
        }
    }

    /// Items between commas, up to and including the `close` sign.
    pub fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Attempt<T>,
    ) -> Attempt<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat_sign(close) {
            if !items.is_empty() {
                self.sign(',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Bounds the recursion of the grammar.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        if self.nesting == MAX_NESTING {
            return Err("a type or constant that is nested too deeply".into());
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// Skips a token, and what follows it in parentheses.
    pub fn skip_attribute(&mut self) -> Attempt<()> {
        self.next()?;
        let mut depth = u32::from(self.eat_sign('('));
        while depth > 0 {
            match self.next()? {
                Token::Sign('(') => depth += 1,
                Token::Sign(')') => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Skips the flags and attributes before a type, and gives them.
    pub fn flags(&mut self) -> Attempt<&'p [Token<'a>]> {
        let start = self.rest;
        loop {
            match self.peek() {
                Some(Token::Word(word)) if simple_type(word).is_none() => self.skip_attribute()?,
                Some(Token::Integer(_) | Token::String(_)) => self.skip_attribute()?,
                _ => return Ok(&start[..start.len() - self.rest.len()]),
            }
        }
    }

    /// The `align N` among what is left of the statement.
    pub fn trailing_align(&self) -> Option<u32> {
        self.rest.windows(2).rev().find_map(|pair| match pair {
            [Token::Word("align"), Token::Integer(digits)] => digits.parse().ok(),
            _ => None,
        })
    }

    pub fn ty(&mut self) -> Attempt<TypeRef> {
        let ty = match self.next()? {
            Token::Local(name) => return Ok(self.module.types.named(name)),
            Token::Word("ptr") if self.peek() == Some(Token::Word("addrspace")) => {
                self.skip_attribute()?;
                Type::Opaque("ptr addrspace".into())
            }
            Token::Word(word) => simple_type(word).ok_or_else(|| format!("the type `{word}`"))?,
            Token::Sign('{') => Type::Struct { fields: self.fields()?, packed: false },
            Token::Sign('<') if self.eat_sign('{') => {
                let fields = self.fields()?;
                self.sign('>')?;
                Type::Struct { fields, packed: true }
            }
            Token::Sign('<') => self.sequence('>', Type::Vector)?,
            Token::Sign('[') => self.sequence(']', Type::Array)?,
            token => return unexpected(token),
        };
        Ok(self.module.types.intern(ty))
    }

    fn fields(&mut self) -> Attempt<Vec<TypeRef>> {
        self.nested(|parser| parser.list('}', Self::ty))
    }

    fn sequence(&mut self, close: char, make: fn(u64, TypeRef) -> Type) -> Attempt<Type> {
        let count = self.number()?;
        self.expect(Token::Word("x"))?;
        let element = self.nested(Self::ty)?;
        self.sign(close)?;
        Ok(make(count, element))
    }

    /// An argument or a parameter. Those of a declaration have no name.
    pub fn argument(&mut self) -> Attempt<Argument<'a>> {
        let ty = self.ty()?;
        let attributes = self.attributes()?;
        let operand = match self.peek() {
            Some(Token::Sign(',' | ')')) => Operand::Undefined,
            _ => self.operand(ty)?,
        };
        Ok(Argument { value: Typed { ty, operand }, attributes })
    }

    /// The parameters after their `(`, and whether `...` ends them.
    pub fn parameters(&mut self) -> Attempt<(Vec<Argument<'a>>, bool)> {
        let parameters = self.list(')', |parser| {
            if parser.eat(Token::Word("...")) { Ok(None) } else { parser.argument().map(Some) }
        })?;
        let variadic = matches!(parameters.last(), Some(None));
        Ok((parameters.into_iter().flatten().collect(), variadic))
    }

    fn attributes(&mut self) -> Attempt<Attributes> {
        let mut attributes = Attributes::default();
        while let Some(Token::Word(word)) = self.peek()
            && !super::constants::starts_constant(word)
        {
            if self.eat(Token::Word("align")) {
                attributes.align = Some(self.number()?);
            } else if self.eat(Token::Word("byval")) {
                self.sign('(')?;
                attributes.byval = self.list(')', Self::ty)?.pop();
            } else if self.eat(Token::Word("elementtype")) {
                self.sign('(')?;
                attributes.element = self.list(')', Self::ty)?.pop();
            } else {
                attributes.noundef |= word == "noundef";
                attributes.nonnull |= word == "nonnull";
                self.skip_attribute()?;
            }
        }
        Ok(attributes)
    }
}

fn simple_type(word: &str) -> Option<Type> {
    Some(match word {
        "void" => Type::Void,
        "ptr" => Type::Scalar(Ty::Pointer),
        "half" => Type::Scalar(Ty::Float(16)),
        "float" => Type::Scalar(Ty::Float(32)),
        "double" => Type::Scalar(Ty::Float(64)),
        "x86_fp80" => Type::Scalar(Ty::Float(80)),
        "fp128" => Type::Scalar(Ty::Float(128)),
        "bfloat" | "ppc_fp128" | "x86_mmx" | "x86_amx" | "label" | "token" | "metadata"
        | "opaque" => Type::Opaque(word.into()),
        _ => match word.strip_prefix('i')?.parse().ok()? {
            bits @ 1..=128 => Type::Scalar(Ty::Int(bits as u8)),
            bits @ 129..=0x80_0000 => Type::WideInt(bits),
            _ => return None,
        },
    })
}

pub fn unexpected<T>(token: Token) -> Attempt<T> {
    Err(format!("LLVM IR with an unexpected {token:?}"))
}
