//! What the host's C library computes, so that results agree with a native run to the last bit:
//! the scalar functions of math.h, and conversions between floats and text.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};

/// A function whose result depends on its scalar arguments alone.
#[derive(Clone, Copy, Debug)]
pub struct Pure {
    /// Takes and gives bit patterns. Missing arguments count as zero.
    pub call: fn(&[u128]) -> u128,
    pub result_bits: u8,
    /// Every C library gives the same result.
    pub exact: bool,
}

/// A signature, in terms of the function's floating-point type `T`. As `enum Shape` in host.c.
#[derive(Clone, Copy)]
#[repr(C)]
enum Shape {
    Unary,
    Binary,
    Ternary,
    /// `T f(T, int)`
    WithInt,
    WithLong,
    WithLongDouble,
    /// `T f(int, T)`
    Order,
    /// `int f(T)`
    ToInt,
    ToLong,
    /// One part of the result of `_Complex T f(T, T, T, T)`.
    RealPart,
    ImaginaryPart,
}

impl Shape {
    fn result_bits(self, width: u8) -> u8 {
        match self {
            Self::ToInt => 32,
            Self::ToLong => 64,
            _ => width,
        }
    }
}

unsafe extern "C" {
    fn chaski_host_find(name: *const c_char) -> *mut c_void;
    fn chaski_host_call(
        function: NonNull<c_void>,
        shape: Shape,
        width: c_int,
        arguments: &[u128; 4],
        result: &mut u128,
    );
    fn chaski_host_format(
        out: *mut u8,
        capacity: usize,
        format: *const u8,
        width: c_int,
        value: &u128,
    ) -> c_int;
    fn chaski_host_parse(text: *const u8, width: c_int, result: &mut u128) -> c_int;
}

/// A function of the host's libm, or of its compiler's runtime.
struct Function {
    terminated_name: &'static str,
    shape: Shape,
    width: u8,
    /// Null until it has been looked up.
    address: AtomicPtr<c_void>,
}

impl Function {
    const fn new(terminated_name: &'static str, shape: Shape, width: u8) -> Self {
        Self { terminated_name, shape, width, address: AtomicPtr::new(ptr::null_mut()) }
    }

    /// Offers this function through `call`, if the host has it.
    fn offer(&self, call: fn(&[u128]) -> u128, exact: bool) -> Option<Pure> {
        // SAFETY: the name ends in a zero byte.
        let address =
            NonNull::new(unsafe { chaski_host_find(self.terminated_name.as_ptr().cast()) })?;
        self.address.store(address.as_ptr(), Ordering::Release);
        Some(Pure { call, result_bits: self.shape.result_bits(self.width), exact })
    }

    fn call(&self, given: &[u128]) -> u128 {
        let address = NonNull::new(self.address.load(Ordering::Acquire))
            .expect("a function is looked up before it is offered");
        let arguments = std::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
        let mut result = 0;
        // SAFETY: the table in `pure` gives each function its true shape and width, and every bit
        // pattern is a valid argument.
        unsafe {
            chaski_host_call(address, self.shape, self.width.into(), &arguments, &mut result)
        };
        low_bits(result, self.shape.result_bits(self.width))
    }
}

/// Matches a name against each listed function in its `double`, `float` and `long double` forms.
macro_rules! find_function {
    ($name:expr, $($shape:ident, exact: $exact:literal, [$($stem:ident)*];)*) => {
        match $name {
            $($(
                stringify!($stem) => find_function!(@one $stem "" 64 $shape $exact),
                concat!(stringify!($stem), "f") => find_function!(@one $stem "f" 32 $shape $exact),
                concat!(stringify!($stem), "l") => find_function!(@one $stem "l" 80 $shape $exact),
            )*)*
            _ => None,
        }
    };
    (@one $stem:ident $suffix:literal $width:literal $shape:ident $exact:literal) => {{
        static FUNCTION: Function =
            Function::new(concat!(stringify!($stem), $suffix, "\0"), Shape::$shape, $width);
        FUNCTION.offer(|arguments| FUNCTION.call(arguments), $exact)
    }};
}

/// The function of math.h with this name, if its arguments and result are all scalars.
///
/// The models reach these as `__chaski_NAME`, which no definition of the user's can replace.
pub fn pure(name: &str) -> Option<Pure> {
    match name.strip_prefix("__chaski_") {
        Some(name) => of_libm(name).or_else(|| quotient(name)),
        None => of_libm(name),
    }
}

/// The parts of a complex quotient, which only the models ask for.
fn quotient(name: &str) -> Option<Pure> {
    match name {
        "real_quotientf" => find_function!(@one __divsc3 "" 32 RealPart false),
        "real_quotient" => find_function!(@one __divdc3 "" 64 RealPart false),
        "real_quotientl" => find_function!(@one __divxc3 "" 80 RealPart false),
        "imaginary_quotientf" => find_function!(@one __divsc3 "" 32 ImaginaryPart false),
        "imaginary_quotient" => find_function!(@one __divdc3 "" 64 ImaginaryPart false),
        "imaginary_quotientl" => find_function!(@one __divxc3 "" 80 ImaginaryPart false),
        _ => None,
    }
}

fn of_libm(name: &str) -> Option<Pure> {
    find_function! {
        name,
        Unary, exact: true, [
            ceil fabs floor logb nearbyint nextdown nextup rint round roundeven significand sqrt trunc
        ];
        Unary, exact: false, [
            acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 gamma j0 j1
            lgamma log log10 log1p log2 sin sinh tan tanh tgamma y0 y1
        ];
        Binary, exact: true, [
            copysign drem fdim fmax fmaximum fmaximum_num fmaxmag fmin fminimum fminimum_num fminmag
            fmod nextafter remainder scalb
        ];
        Binary, exact: false, [atan2 hypot pow];
        Ternary, exact: true, [fma];
        WithInt, exact: true, [ldexp scalbn];
        WithLong, exact: true, [scalbln];
        WithLongDouble, exact: true, [nexttoward];
        Order, exact: false, [jn yn];
        ToInt, exact: true, [ilogb];
        ToLong, exact: true, [llogb llrint llround lrint lround];
    }
}

/// What `printf` prints for one conversion, such as `%-+10.3g`, of a float of 64 or 80 bits.
/// Anything but such a conversion gives no text.
pub fn format_float(specification: &[u8], bits: u128, width: u8) -> Vec<u8> {
    let Some(format) = host_format(specification, width) else { return Vec::new() };
    let mut text = vec![0; 64];
    loop {
        // SAFETY: `text` has the stated capacity, and `format` is a terminated string with one
        // conversion, which takes a float of this width.
        let length = unsafe {
            chaski_host_format(text.as_mut_ptr(), text.len(), format.as_ptr(), width.into(), &bits)
        };
        let length = usize::try_from(length).unwrap_or(0);
        if length < text.len() {
            text.truncate(length);
            return text;
        }
        text.resize(length + 1, 0);
    }
}

/// The specification as a terminated string with the length modifier that suits `width`.
fn host_format(specification: &[u8], width: u8) -> Option<Vec<u8>> {
    let [b'%', options @ .., conversion] = specification else { return None };
    let options = options.strip_suffix(b"L").unwrap_or(options);
    let is_valid = b"aAeEfFgG".contains(conversion)
        && options.iter().all(|byte| b"-+ #'.0123456789".contains(byte));
    let modifier: &[u8] = if width == 64 { b"" } else { b"L" };
    is_valid.then(|| [b"%", options, modifier, &[*conversion, 0]].concat())
}

/// What `strtod` or its sibling of 32 or 80 bits makes of `text`, and whether it sets `ERANGE`.
pub fn parse_float(text: &[u8], width: u8) -> (u128, bool) {
    let terminated = [text, b"\0"].concat();
    let mut bits = 0;
    // SAFETY: the text ends in a zero byte.
    let out_of_range = unsafe { chaski_host_parse(terminated.as_ptr(), width.into(), &mut bits) };
    (low_bits(bits, width), out_of_range != 0)
}

fn low_bits(bits: u128, count: u8) -> u128 {
    bits & !u128::MAX.checked_shl(count.into()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const LONG_ONE: u128 = 0x3fff_8000_0000_0000_0000;
    const LONG_TWO: u128 = 0x4000_8000_0000_0000_0000;

    fn double(value: f64) -> u128 {
        value.to_bits().into()
    }

    #[test]
    fn calls_every_shape_and_width() {
        let minus_one = u128::from(u32::MAX);
        for (name, arguments, expected, bits) in [
            ("sqrt", vec![double(9.0)], double(3.0), 64),
            ("floorf", vec![2.5f32.to_bits().into()], 2f32.to_bits().into(), 32),
            ("__chaski_hypot", vec![double(3.0), double(4.0)], double(5.0), 64),
            ("fmal", vec![LONG_ONE, LONG_ONE, LONG_ONE], LONG_TWO, 80),
            ("ldexpl", vec![LONG_TWO, minus_one], LONG_ONE, 80),
            ("scalbln", vec![double(3.0), 2], double(12.0), 64),
            ("nexttoward", vec![double(1.0), LONG_TWO], double(1.0) + 1, 64),
            ("jn", vec![0, double(0.0)], double(1.0), 64),
            ("ilogb", vec![double(0.5)], minus_one, 32),
            ("lround", vec![double(-0.5)], u64::MAX.into(), 64),
            ("cos", vec![], double(1.0), 64),
        ] {
            let function = pure(name).unwrap();
            assert_eq!(
                ((function.call)(&arguments), function.result_bits),
                (expected, bits),
                "{name}"
            );
        }
        assert!(pure("fmod").unwrap().exact && !pure("erf").unwrap().exact);
        assert!(pure("frexp").is_none());
    }

    #[test]
    fn formats_one_conversion_and_nothing_else() {
        assert_eq!(format_float(b"%-+8.3g", double(1.23456), 64), b"+1.23   ");
        assert_eq!(format_float(b"%.1f", LONG_TWO, 80), b"2.0");
        assert_eq!(format_float(b"%.1Lf", LONG_TWO, 80), b"2.0");
        assert_eq!(format_float(b"%f", double(1e300), 64).len(), 308);
        for specification in ["", "%", "%s", "%*f", "%n%f", "%2$f", "f"] {
            assert_eq!(format_float(specification.as_bytes(), 0, 64), b"", "{specification}");
        }
    }

    #[test]
    fn parses_each_width() {
        assert_eq!(parse_float(b"0.1", 32), (0.1f32.to_bits().into(), false));
        assert_eq!(parse_float(b"1e999", 64), (double(f64::INFINITY), true));
        assert_eq!(parse_float(b"0x1p1", 80), (LONG_TWO, false));
    }
}
