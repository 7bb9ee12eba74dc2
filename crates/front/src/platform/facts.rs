//! What C leaves to the implementation, as a compiler tells it without running anything: the value
//! of each expression is a character of a string in an object file.

use super::real::Witness;

const MARK: &str = "chaski facts:";

const DECLARATIONS: &str = "#include <stddef.h>\n#include <stdint.h>\n\
    #define alignment(type) offsetof(struct { char first; type second; }, second)\n\
    enum small { one_enumerator };\n\
    struct with_bit_field { char before; int bits : 3; char after; };\n\
    #ifdef __BIG_ENDIAN__\n#define is_big_endian 1\n#else\n\
    #define is_big_endian (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)\n#endif\n";

const SCALARS: [&str; 8] =
    ["int", "void *", "short", "long", "long long", "float", "double", "long double"];

const OTHERS: [&str; 15] = [
    "is_big_endian",
    "__CHAR_BIT__",
    "(char)-1 < 0",
    "(wchar_t)-1 < 0",
    "sizeof(wchar_t)",
    "sizeof(size_t)",
    "sizeof(_Bool)",
    "sizeof(enum small)",
    "sizeof(struct with_bit_field)",
    "sizeof(int_fast8_t)",
    "sizeof(int_fast16_t)",
    "sizeof(int_fast32_t)",
    "sizeof(1.0)",
    "__LDBL_MANT_DIG__",
    "__FLT_EVAL_METHOD__",
];

/// Expressions, and their values.
pub(super) struct Facts(Vec<(String, u8)>);

impl Facts {
    pub fn of(compiler: &Witness) -> Result<Self, String> {
        let sizes = SCALARS.map(|ty| format!("sizeof({ty})"));
        let alignments = SCALARS.map(|ty| format!("alignment({ty})"));
        let questions =
            Vec::from_iter(sizes.into_iter().chain(OTHERS.map(Into::into)).chain(alignments));
        let mark = MARK.chars().map(|letter| format!("'{letter}'"));
        let items = Vec::from_iter(mark.chain(questions.iter().cloned())).join(",\n");
        let object =
            compiler.object(&format!("{DECLARATIONS}const char facts[] = {{{items}}};\n"))?;
        let start = memchr::memmem::find(&object, MARK.as_bytes()).ok_or_else(|| {
            format!("the object files of {} cannot be read", compiler.program.display())
        })?;
        Ok(Self(questions.into_iter().zip(object[start + MARK.len()..].iter().copied()).collect()))
    }

    fn value(&self, question: &str) -> Option<u8> {
        self.0.iter().find(|fact| fact.0 == question).map(|fact| fact.1)
    }

    pub fn has_narrow_pointers(&self) -> bool {
        self.value("sizeof(void *)") != Some(8)
    }

    /// The flags that bring an x86 compiler as near to these as it can come.
    pub fn flags(&self) -> Vec<&'static str> {
        let narrow = self.has_narrow_pointers();
        let is = |question, value| self.value(question) == Some(value);
        let choices = [
            ("-m32 -msse2 -mfpmath=sse", narrow),
            ("-malign-double", narrow && is("alignment(long long)", 8)),
            ("-mlong-double-64", is("__LDBL_MANT_DIG__", 53)),
            ("-mlong-double-128", is("__LDBL_MANT_DIG__", 113)),
            ("-funsigned-char", is("(char)-1 < 0", 0)),
            ("-fshort-enums", is("sizeof(enum small)", 1)),
            ("-fshort-wchar", is("sizeof(wchar_t)", 2)),
        ];
        choices.into_iter().filter(|it| it.1).flat_map(|it| it.0.split(' ')).collect()
    }

    /// The first way in which `twin` falls short of these, as a clause.
    pub fn difference(&self, twin: &Self) -> Option<String> {
        let ((question, real), (_, here)) = self.0.iter().zip(&twin.0).find(|(a, b)| a != b)?;
        Some(format!("`{question}` is {real} there, and can only be {here} here"))
    }

    /// The same, for what no flag changes. Such a target's headers need not even compile here.
    pub fn obstacle(&self) -> Option<String> {
        let int = self.value("sizeof(int)").filter(|size| *size != 4);
        let int = int.map(|size| format!("its `int` has {} bits", 8 * u32::from(size)));
        int.or((self.value("is_big_endian") != Some(0)).then(|| "it is big-endian".to_owned()))
    }
}
