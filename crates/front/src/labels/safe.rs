//! Rewrites a predicate so that it is false where it would be undefined. Each operation that could
//! be gets a check, which jumps out of the predicate. What cannot be checked is refused.

use clang_sys::*;

use crate::libclang::{Cursor, Type};
use crate::tokens;

const GIVE_UP: &str = "goto __chaski_out;";

/// What `isnan`, `INFINITY`, `likely` and their like expand to, after `__builtin_`.
const PURE_BUILTINS: &str = "expect isnan isinf isinf_sign isfinite isnormal signbit fpclassify \
    isgreater isgreaterequal isless islessequal islessgreater isunordered inf inff huge_val \
    huge_valf nan nanf fabs fabsf";

/// Code, or why there is none.
type Outcome = Result<String, String>;

#[derive(Clone, Copy)]
struct Writer<'text> {
    text: &'text [u8],
    /// An earlier condition decides whether this part is evaluated.
    is_conditional: bool,
    /// Only the address of this part is wanted.
    is_addressed: bool,
}

/// `predicate` is an `int`.
pub fn code(predicate: Cursor, text: &[u8]) -> Outcome {
    let code = Writer { text, is_conditional: false, is_addressed: false }.write(predicate)?;
    Ok(match code.contains(GIVE_UP) {
        true => format!(
            "({{__label__ __chaski_out;int __chaski_holds=0;__chaski_holds={code};\
             __chaski_out:;__chaski_holds;}})"
        ),
        false => code,
    })
}

impl Writer<'_> {
    fn write(self, cursor: Cursor) -> Outcome {
        let mut children = cursor.children();
        children.retain(|child| child.is_expression());
        let inner = Self { is_addressed: false, ..self };
        match (cursor.kind(), &children[..]) {
            (CXCursor_IntegerLiteral..=CXCursor_CharacterLiteral | CXCursor_DeclRefExpr, _)
            | (
                CXCursor_CXXBoolLiteralExpr | CXCursor_CXXNullPtrLiteralExpr | CXCursor_CXXThisExpr,
                _,
            )
            | (CXCursor_MemberRefExpr, []) => Ok(self.copy(cursor)),
            (CXCursor_ParenExpr, &[only]) => Ok(format!("({})", self.write(only)?)),
            (CXCursor_UnexposedExpr, &[only]) if only.span() == cursor.span() => {
                if only.ty().is_volatile() || only.ty().canonical().kind() == CXType_Atomic {
                    let name = self.copy(core(only));
                    return Err(format!("reads `{name}`, which is volatile or atomic"));
                }
                self.write(only)
            }
            (CXCursor_UnaryExpr, _) if cursor.folds() => Ok(self.copy(cursor)),
            (CXCursor_UnexposedExpr, _)
                if self.copy(cursor).starts_with("__builtin_offsetof") && cursor.folds() =>
            {
                Ok(self.copy(cursor))
            }
            (CXCursor_MemberRefExpr, &[base]) => {
                let code = inner.write(base)?;
                let code = if is_pointer(base.ty()) { not_null(&code) } else { code };
                Ok(self.splice(cursor, &[(base, code)]))
            }
            (CXCursor_ArraySubscriptExpr, &[left, right]) => match is_pointer(right.ty()) {
                true => self.element(cursor, right, left),
                false => self.element(cursor, left, right),
            },
            (CXCursor_UnaryOperator, &[operand]) => inner.unary(cursor, operand),
            (CXCursor_BinaryOperator, &[left, right]) => inner.binary(cursor, left, right),
            (CXCursor_ConditionalOperator, &[test, yes, no]) => {
                let arm = |arm| Self { is_conditional: true, ..inner }.write(arm);
                Ok(format!("{}?{}:{}", inner.write(test)?, arm(yes)?, arm(no)?))
            }
            (CXCursor_CStyleCastExpr, &[.., operand]) => inner.cast(cursor, operand),
            (CXCursor_CallExpr, [callee, arguments @ ..]) => {
                let name = self.copy(*callee);
                let builtin = name.strip_prefix("__builtin_");
                if !PURE_BUILTINS.split_whitespace().any(|pure| builtin == Some(pure)) {
                    return Err(effect(&format!("calls `{name}`")));
                }
                let codes = arguments.iter().map(|argument| inner.write(*argument));
                Ok(format!("{name}({})", codes.collect::<Result<Vec<_>, _>>()?.join(",")))
            }
            (CXCursor_CompoundAssignOperator, _) => Err(effect("assigns")),
            _ => Err(format!("has `{}`, which a predicate cannot", self.copy(cursor))),
        }
    }

    fn unary(self, cursor: Cursor, operand: Cursor) -> Outcome {
        let operator = cursor.unary_operator();
        let code =
            Self { is_addressed: operator == CXUnaryOperator_AddrOf, ..self }.write(operand)?;
        Ok(match operator {
            CXUnaryOperator_PostInc..=CXUnaryOperator_PreDec => {
                return Err(effect("has `++` or `--`"));
            }
            CXUnaryOperator_Deref => format!("*{}", not_null(&code)),
            CXUnaryOperator_Minus
                if is_signed(cursor.ty()) && operand.kind() != CXCursor_IntegerLiteral =>
            {
                without_overflow(cursor.ty(), "sub", "0", &code)
            }
            _ => self.splice(cursor, &[(operand, code)]),
        })
    }

    fn binary(self, cursor: Cursor, left: Cursor, right: Cursor) -> Outcome {
        let (operator, ty) = (cursor.binary_operator(), cursor.ty());
        let is_junction = matches!(operator, CXBinaryOperator_LAnd | CXBinaryOperator_LOr);
        let a = self.write(left)?;
        let b = Self { is_conditional: self.is_conditional || is_junction, ..self }.write(right)?;
        let sign = tokens::normalise(&self.text[left.span().end..right.span().start]);
        let (name, bits) = (ty.bare().spelling(), 8 * ty.size().unwrap_or(0));
        let checked = |undefined: String| {
            format!(
                "({{{name} __chaski_a=({a});__auto_type __chaski_b=+({b});\
                 if({undefined}){GIVE_UP}__chaski_a{sign}__chaski_b;}})"
            )
        };
        let greatest = format!("({name})((unsigned {name})-1>>1)");
        let bad_count = format!("(__chaski_b<0)|(__chaski_b>={bits})");
        Ok(match &*sign {
            "=" => return Err(effect("assigns")),
            "+" | "-" if is_pointer(ty) => {
                self.require_bound(cursor)?;
                match is_pointer(left.ty()) {
                    true => format!("{}{sign} {b}", not_null(&a)),
                    false => format!("{a}{sign}{}", not_null(&b)),
                }
            }
            "-" if is_pointer(left.ty()) => format!("{}-{}", not_null(&a), not_null(&b)),
            "+" if is_signed(ty) => without_overflow(ty, "add", &a, &b),
            "-" if is_signed(ty) => without_overflow(ty, "sub", &a, &b),
            "*" if is_signed(ty) => without_overflow(ty, "mul", &a, &b),
            "/" | "%" if is_signed(ty) => {
                checked(format!("!__chaski_b|(__chaski_b==-1)&(__chaski_a< -{greatest})"))
            }
            "/" | "%" if is_integer(ty) => checked("!__chaski_b".to_owned()),
            "<<" if is_signed(ty) => {
                checked(format!("{bad_count}|(__chaski_a<0)||__chaski_a>{greatest}>>__chaski_b"))
            }
            "<<" | ">>" if is_integer(ty) => checked(bad_count),
            _ if !is_integer(ty) && !is_float(ty) && !is_pointer(ty) => {
                return Err(format!("computes with `{name}`, which a predicate cannot"));
            }
            _ => format!("{a} {sign} {b}"),
        })
    }

    fn element(self, cursor: Cursor, base: Cursor, index: Cursor) -> Outcome {
        let inner = Self { is_addressed: false, ..self };
        let (code, position) = (inner.write(base)?, inner.write(index)?);
        let Some(length) = array_length(base) else {
            self.require_bound(cursor)?;
            return Ok(format!("{}[{position}]", not_null(&code)));
        };
        let end = length + u64::from(self.is_addressed);
        Ok(format!(
            "({code})[({{__auto_type __chaski_i=+({position});\
             if((__chaski_i<0)|(__chaski_i>={end})){GIVE_UP}__chaski_i;}})]"
        ))
    }

    /// Nothing tells how much is behind a pointer, so the user has to.
    fn require_bound(self, cursor: Cursor) -> Result<(), String> {
        if self.is_conditional {
            return Ok(());
        }
        Err(format!(
            "has `{}`, which may be out of bounds; check that first, as in `i < n && p[i] == 0`",
            self.copy(cursor)
        ))
    }

    fn cast(self, cursor: Cursor, operand: Cursor) -> Outcome {
        let (mut code, target) = (self.write(operand)?, underlying(cursor.ty()));
        if is_float(operand.ty()) && is_integer(target) && target.kind() != CXType_Bool {
            let bits = 8 * target.size().unwrap_or(1) - u64::from(is_signed(target));
            let least = if is_signed(target) { format!("-0x1p{bits}") } else { "0.0".to_owned() };
            code = format!(
                "({{__auto_type __chaski_a=({code});if(!(((__chaski_a>{least}-1)|\
                 (__chaski_a=={least}))&(__chaski_a<0x1p{bits}))){GIVE_UP}__chaski_a;}})"
            );
        }
        if cursor.ty().canonical().spelling().contains('[') {
            return Err(format!("has `{}`, which a predicate cannot", self.copy(cursor)));
        }
        Ok(self.splice(cursor, &[(operand, code)]))
    }

    fn copy(self, cursor: Cursor) -> String {
        self.splice(cursor, &[])
    }

    /// The text of `cursor`, with this code for these of its children.
    fn splice(self, cursor: Cursor, children: &[(Cursor, String)]) -> String {
        let (mut code, mut copied) = (String::new(), cursor.span().start);
        let between = |span| String::from_utf8_lossy(self.text.get(span).unwrap_or_default());
        for (child, replacement) in children {
            code += &(between(copied..child.span().start) + replacement.as_str());
            copied = child.span().end;
        }
        code + &between(copied..cursor.span().end)
    }
}

fn effect(what: &str) -> String {
    format!("{what}, and a predicate must have no effect")
}

fn not_null(pointer: &str) -> String {
    format!("({{__auto_type __chaski_p=({pointer});if(!__chaski_p){GIVE_UP}__chaski_p;}})")
}

fn without_overflow(ty: Type, operation: &str, left: &str, right: &str) -> String {
    let name = ty.bare().spelling();
    format!(
        "({{{name} __chaski_a=({left}),__chaski_b=({right}),__chaski_c;\
         if(__builtin_{operation}_overflow(__chaski_a,__chaski_b,&__chaski_c)){GIVE_UP}\
         __chaski_c;}})"
    )
}

/// That of a true array. A parameter is none, nor is a member that may stand for a flexible one.
fn array_length(base: Cursor) -> Option<u64> {
    let core = core(base);
    let is_parameter = core.kind() == CXCursor_DeclRefExpr
        && core.referenced().is_some_and(|it| it.kind() == CXCursor_ParmDecl);
    let length = core.ty().canonical().length().filter(|_| !is_parameter)?;
    (length > 1 || core.kind() != CXCursor_MemberRefExpr).then_some(length)
}

/// Without parentheses and implicit conversions.
fn core(cursor: Cursor) -> Cursor {
    match (cursor.kind(), &cursor.children()[..]) {
        (CXCursor_UnexposedExpr | CXCursor_ParenExpr, &[only]) => core(only),
        _ => cursor,
    }
}

fn underlying(ty: Type) -> Type {
    match ty.canonical() {
        ty if ty.kind() == CXType_Enum => ty.declaration().enum_integer_type().canonical(),
        ty => ty,
    }
}

fn is_pointer(ty: Type) -> bool {
    ty.canonical().kind() == CXType_Pointer || ty.is_array()
}

fn is_integer(ty: Type) -> bool {
    matches!(underlying(ty).kind(), CXType_Bool..=CXType_Int128)
}

fn is_signed(ty: Type) -> bool {
    matches!(underlying(ty).kind(), CXType_Char_S..=CXType_Int128)
}

fn is_float(ty: Type) -> bool {
    matches!(ty.canonical().kind(), CXType_Float..=CXType_LongDouble | CXType_Float128)
}
