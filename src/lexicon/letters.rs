//! Facts about characters that Unicode's own properties do not give directly.

use unicode_normalization::char::is_combining_mark;

/// Letters, and the vowel and tone signs that many scripts write on them.
pub fn is_letter(c: char) -> bool {
    common_lower(c).is_some() || (c.is_alphabetic() || is_combining_mark(c)) && !is_apostrophe(c)
}

/// The lower case of the letters that make up most text outside the Latin script. Unicode's own
/// tables take several times as long to say so. None of these is a mark or an apostrophe.
fn common_lower(c: char) -> Option<char> {
    match c {
        'А'..='Я' => char::from_u32(u32::from(c) + 0x20),
        'а'..='џ' | 'α'..='ω' | 'א'..='ת' | 'ء'..='ي' | 'अ'..='ह' | 'ก'..='ะ' => {
            Some(c)
        }
        '\u{1100}'..='\u{11ff}'
        | 'ぁ'..='ゖ'
        | 'ァ'..='ヺ'
        | '\u{4e00}'..='\u{9fff}'
        | '가'..='힣' => Some(c),
        _ => None,
    }
}

/// Gives `take` the lower case of `c`, which may be several characters.
pub fn lower(c: char, mut take: impl FnMut(char)) {
    match common_lower(c) {
        Some(lower) => take(lower),
        None => c.to_lowercase().for_each(take),
    }
}

pub fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | 'ʼ' | 'ʻ' | '´')
}

/// Marks that people often leave out when they type a name.
pub fn is_accent(c: char) -> bool {
    matches!(c,
        '\u{300}'..='\u{36f}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{1dff}'
        | '\u{20d0}'..='\u{20ff}' | '\u{fe20}'..='\u{fe2f}' | '\u{483}'..='\u{489}'
        // Hebrew points, Arabic vowels and stretching, and the voicing marks of kana.
        | '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c7}'
        | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{3099}' | '\u{309a}')
}

/// Unicode's default ignorable code points, which take no room on a screen.
pub fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// The plain spelling of a lower-case letter whose accent or ligature does not decompose.
pub fn plain_spelling(c: char) -> Option<&'static str> {
    Some(match c {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'ø' => "o",
        'ł' => "l",
        'đ' | 'ð' => "d",
        'ħ' => "h",
        'ı' => "i",
        'ς' => "σ",
        _ => return None,
    })
}

/// A script in which a name can stand with no space around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unspaced {
    Han,
    Hangul,
    Hiragana,
    Katakana,
    /// Thai, Lao, Burmese and Khmer.
    SouthEastAsian,
}

impl Unspaced {
    pub fn of(c: char) -> Option<Self> {
        Some(match c {
            '\0'..='\u{dff}' => return None,
            '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
                Self::SouthEastAsian
            }
            '\u{1100}'..='\u{11ff}' | '\u{3131}'..='\u{318e}' | '\u{ac00}'..='\u{d7ff}' => {
                Self::Hangul
            }
            '\u{3041}'..='\u{309f}' => Self::Hiragana,
            '\u{30a1}'..='\u{30ff}' | '\u{31f0}'..='\u{31ff}' | '\u{ff66}'..='\u{ff9f}' => {
                Self::Katakana
            }
            '\u{3005}'..='\u{3007}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' => {
                Self::Han
            }
            '\u{20000}'..='\u{3ffff}' => Self::Han,
            _ => return None,
        })
    }

    /// How many letters of an alphabet one character is worth, in telling a name from chance.
    pub fn weight(self) -> usize {
        if matches!(self, Self::Han | Self::Hangul) { 2 } else { 1 }
    }
}

/// Whether `c` belongs to the character before it: a sign, or the rest of a Hangul syllable.
pub fn continues_character(c: char) -> bool {
    matches!(c, '\u{1161}'..='\u{11ff}')
        || !c.is_ascii() && common_lower(c).is_none() && is_combining_mark(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_agrees_with_unicode() {
        for (c, lower) in ('\0'..=char::MAX).filter_map(|c| Some((c, common_lower(c)?))) {
            assert!(c.is_alphabetic() && !is_combining_mark(c) && !is_apostrophe(c), "{c:?}");
            assert!(c.to_lowercase().eq([lower]), "{c:?}");
        }
    }
}
