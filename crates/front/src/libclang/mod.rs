//! A thin, safe face on libclang, which is loaded at run time. All of the crate's `unsafe` is here.
#![allow(unsafe_code)]

mod classes;
mod cursor;
mod scopes;
mod types;

use std::ffi::{CStr, CString, OsString, c_int, c_ulong};
use std::marker::PhantomData;
use std::path::Path;
use std::ptr;
use std::sync::OnceLock;

use clang_sys::{
    CXDiagnostic_Error, CXFile, CXIndex, CXString, CXTranslationUnit,
    CXTranslationUnit_DetailedPreprocessingRecord, CXTranslationUnit_None, CXUnsavedFile,
    Functions,
};
pub use cursor::Cursor;
use cursor::Spot;
pub use types::Type;

use crate::{Error, Toolchain};

/// clang-sys has a loader too, but it serves one thread and takes its path from the environment.
/// Two copies of LLVM cannot share a process, so the first one stays.
static LIBRARY: OnceLock<Result<(libloading::Library, Functions), String>> = OnceLock::new();

/// The name under which a text in memory is parsed.
const TEXT_NAME: &CStr = c"/chaski/preprocessed.i";

macro_rules! load {
    ($path:expr, $($name:ident)*) => {
        // SAFETY: the file is a libclang, whose initialisers ask nothing of the process. Each
        // function gets the type that clang-sys declares for it, and the library is never closed.
        unsafe {
            let library = libloading::Library::new($path)?;
            let functions = Functions {
                $($name: Some(*library.get(stringify!($name).as_bytes())?),)*
                ..Functions::default()
            };
            Ok((library, functions))
        }
    };
}

fn open(path: &Path) -> Result<(libloading::Library, Functions), libloading::Error> {
    load!(path,
        clang_createIndex clang_disposeIndex clang_parseTranslationUnit2FullArgv
        clang_disposeTranslationUnit clang_getNumDiagnostics clang_getDiagnostic
        clang_getDiagnosticSeverity clang_disposeDiagnostic clang_getTranslationUnitCursor
        clang_getCString clang_disposeString clang_getFileContents clang_getFileName
        clang_visitChildren clang_isExpression clang_isStatement clang_isAttribute
        clang_getCursorSpelling clang_getCursorType clang_getCursorExtent clang_getCursorLocation
        clang_getRangeStart clang_getRangeEnd clang_getFileLocation clang_getExpansionLocation
        clang_Cursor_isNull clang_getCursorReferenced clang_getCursorDefinition
        clang_getCursorSemanticParent clang_isCursorDefinition clang_getCursorLinkage
        clang_Cursor_getStorageClass clang_getCursorTLSKind clang_Cursor_isFunctionInlined
        clang_Cursor_getVarDeclInitializer clang_Cursor_hasVarDeclGlobalStorage
        clang_Cursor_getNumArguments clang_Cursor_getArgument clang_getCursorBinaryOperatorKind
        clang_getCursorUnaryOperatorKind clang_Cursor_Evaluate clang_EvalResult_getKind
        clang_EvalResult_isUnsignedInt clang_EvalResult_getAsUnsigned
        clang_EvalResult_getAsLongLong clang_EvalResult_dispose clang_getEnumDeclIntegerType
        clang_getEnumConstantDeclValue clang_getEnumConstantDeclUnsignedValue
        clang_getTypedefDeclUnderlyingType clang_Cursor_getOffsetOfField clang_getFieldDeclBitWidth
        clang_getCanonicalType clang_getUnqualifiedType clang_getTypeSpelling
        clang_getTypeDeclaration clang_Type_getNamedType clang_Type_getValueType
        clang_getPointeeType clang_getElementType clang_getNumElements clang_getResultType
        clang_getNumArgTypes clang_getArgType clang_isFunctionTypeVariadic
        clang_isConstQualifiedType clang_isVolatileQualifiedType clang_Type_getSizeOf
        clang_Type_getAlignOf clang_Type_visitFields clang_getDiagnosticLocation
        clang_getDiagnosticSpelling clang_EvalResult_getAsDouble clang_getIncludedFile
        clang_isDeclaration clang_getCanonicalCursor clang_getSpecializedCursorTemplate
        clang_getCursorDisplayName clang_getTemplateCursorKind clang_CXXMethod_isConst
        clang_Location_isInSystemHeader clang_Cursor_getMangling clang_Type_getCXXRefQualifier
        clang_Cursor_getNumTemplateArguments clang_Cursor_getTemplateArgumentKind
        clang_Cursor_getTemplateArgumentType clang_Cursor_getTemplateArgumentValue
        clang_getCXXAccessSpecifier clang_CXXMethod_isStatic clang_CXXMethod_isVirtual
        clang_CXXMethod_isPureVirtual clang_CXXRecord_isAbstract clang_getCursorAvailability
        clang_EnumDecl_isScoped clang_Type_getTemplateArgumentAsType clang_getNumOverloadedDecls
        clang_getOverloadedDecl clang_Cursor_getCXXManglings clang_disposeStringSet
        clang_CXXConstructor_isCopyConstructor clang_CXXConstructor_isMoveConstructor
        clang_getCursorExceptionSpecificationType
    )
}

fn functions() -> Option<&'static Functions> {
    Some(&LIBRARY.get()?.as_ref().ok()?.1)
}

macro_rules! call {
    ($name:ident($($argument:expr),*)) => {{
        let function = $crate::libclang::functions().and_then(|all| all.$name);
        let function = function.expect("handles exist only once `open` has loaded the function");
        // SAFETY: each wrapper borrows the `Parsed` that its handle points into, so the handle is
        // live. libclang answers a question that does not fit a handle with a null or invalid one.
        unsafe { function($($argument),*) }
    }};
}
use call;

/// Loads the library if that has not been done, which takes about as long as starting clang.
pub fn load(toolchain: &Toolchain) -> Result<(), Error> {
    let path = toolchain.libclang();
    match LIBRARY.get_or_init(|| open(path).map_err(|error| error.to_string())) {
        Ok(_) => Ok(()),
        Err(cause) => {
            Err(Error::Toolchain { problem: format!("cannot load {}: {cause}", path.display()) })
        }
    }
}

/// A translation unit.
pub struct Parsed {
    index: CXIndex,
    unit: CXTranslationUnit,
}

// SAFETY: a unit has an index to itself and no tie to a thread. It is not `Sync`, so one thread at
// a time uses it.
unsafe impl Send for Parsed {}

/// A file that a unit has read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct File<'a>(CXFile, PhantomData<&'a Parsed>);

impl Parsed {
    /// Parses the file that `arguments` name, and keeps a record of its macro expansions.
    pub fn file(toolchain: &Toolchain, folder: &Path, arguments: &[OsString]) -> Option<Self> {
        Self::new(toolchain, folder, arguments, None).filter(|it| it.first_error().is_none())
    }

    /// Parses preprocessed text.
    pub fn text(
        toolchain: &Toolchain,
        folder: &Path,
        flags: &[OsString],
        text: &[u8],
    ) -> Option<Self> {
        Self::checked(toolchain, folder, flags, text).ok()
    }

    /// As [`Self::text`], where errors only leave out what they are in.
    pub fn lenient(
        toolchain: &Toolchain,
        folder: &Path,
        flags: &[OsString],
        text: &[u8],
    ) -> Option<Self> {
        Self::new(toolchain, folder, &[flags, &["-ferror-limit=0".into()]].concat(), Some(text))
    }

    /// As [`Self::text`], or else the offset and the message of the first error.
    pub fn checked(
        toolchain: &Toolchain,
        folder: &Path,
        flags: &[OsString],
        text: &[u8],
    ) -> Result<Self, (usize, String)> {
        let parsed = Self::new(toolchain, folder, flags, Some(text));
        let parsed = parsed.ok_or((0, "libclang cannot parse it".to_owned()))?;
        parsed.first_error().map_or(Ok(parsed), Err)
    }

    fn new(
        toolchain: &Toolchain,
        folder: &Path,
        arguments: &[OsString],
        text: Option<&[u8]>,
    ) -> Option<Self> {
        load(toolchain).ok()?;
        // With clang's own name and resources, libclang finds the headers that clang does.
        let folder = std::path::absolute(folder).ok()?;
        let (clang, resources) = (toolchain.clang(), toolchain.resources());
        let first =
            [clang, "-resource-dir".as_ref(), resources, "-working-directory".as_ref(), &folder];
        let words =
            first.map(Path::as_os_str).into_iter().chain(arguments.iter().map(AsRef::as_ref));
        let words = words.map(|word| CString::new(word.as_encoded_bytes()).ok());
        let words: Vec<_> = words.collect::<Option<_>>()?;
        let words: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
        let mut unsaved = Vec::from_iter(text.map(|text| CXUnsavedFile {
            Filename: TEXT_NAME.as_ptr(),
            Contents: text.as_ptr().cast(),
            Length: text.len() as c_ulong,
        }));
        let (name, options) = match text {
            Some(_) => (TEXT_NAME.as_ptr(), CXTranslationUnit_None),
            None => (ptr::null(), CXTranslationUnit_DetailedPreprocessingRecord),
        };
        let mut parsed = Self { index: call!(clang_createIndex(0, 0)), unit: ptr::null_mut() };
        call!(clang_parseTranslationUnit2FullArgv(
            parsed.index,
            name,
            words.as_ptr(),
            words.len() as c_int,
            unsaved.as_mut_ptr(),
            unsaved.len() as u32,
            options,
            &raw mut parsed.unit
        ));
        (!parsed.unit.is_null()).then_some(parsed)
    }

    fn first_error(&self) -> Option<(usize, String)> {
        (0..call!(clang_getNumDiagnostics(self.unit))).find_map(|position| {
            let diagnostic = call!(clang_getDiagnostic(self.unit, position));
            let severity = call!(clang_getDiagnosticSeverity(diagnostic));
            let error = (severity >= CXDiagnostic_Error).then(|| {
                let spot = Spot::new(call!(clang_getDiagnosticLocation(diagnostic)));
                (spot.offset(), take_string(call!(clang_getDiagnosticSpelling(diagnostic))))
            });
            call!(clang_disposeDiagnostic(diagnostic));
            error
        })
    }

    /// The declarations at file scope, and the macro expansions if there is a record of them.
    pub fn top_level(&self) -> Vec<Cursor<'_>> {
        Cursor::new(call!(clang_getTranslationUnitCursor(self.unit))).children()
    }

    pub fn main_file(&self) -> Option<File<'_>> {
        Cursor::new(call!(clang_getTranslationUnitCursor(self.unit))).ends()[0].file()
    }

    pub fn contents<'a>(&'a self, file: File<'a>) -> &'a [u8] {
        let mut length = 0;
        let start = call!(clang_getFileContents(self.unit, file.0, &raw mut length));
        if start.is_null() {
            return &[];
        }
        // SAFETY: the unit owns these `length` bytes, and does not change them.
        unsafe { std::slice::from_raw_parts(start.cast(), length) }
    }
}

impl Drop for Parsed {
    fn drop(&mut self) {
        call!(clang_disposeTranslationUnit(self.unit));
        call!(clang_disposeIndex(self.index));
    }
}

impl File<'_> {
    pub fn name(self) -> String {
        take_string(call!(clang_getFileName(self.0)))
    }
}

fn take_string(string: CXString) -> String {
    let text = read_string(string);
    call!(clang_disposeString(string));
    text
}

fn read_string(string: CXString) -> String {
    let start = call!(clang_getCString(string));
    if start.is_null() {
        return String::new();
    }
    // SAFETY: the text ends in a zero, and lives until the caller disposes of it.
    unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned()
}
