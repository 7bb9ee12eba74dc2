//! The words that identifiers are made of.

/// Whether `name` has one of the `known` words, which spaces separate.
pub(super) fn has_word(name: &str, known: &str) -> bool {
    words(name).iter().any(|word| known.split_whitespace().any(|known| known == word))
}

/// The lower-case words of `snake_case` or `camelCase`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
