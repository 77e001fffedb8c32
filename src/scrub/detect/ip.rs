//! Public IP addresses. A private one says nothing about a person, and engineers need it.

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::LazyLock,
};

use regex::Regex;

use super::{Finds, Found, pattern};
use crate::text::Token;

/// Public IPv6 addresses begin with 2 or 3.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[23][0-9a-f]{3}(?::[0-9a-f]{0,4}){1,6}:[0-9a-f]{1,4})\b",
    )
});
const BEFORE_A_VERSION: &[&str] =
    &["version", "version:", "release", "build", "firmware", "==", "v"];

pub fn find(text: &str, finds: &mut Finds) {
    for candidate in CANDIDATE.find_iter(text) {
        let (before, after) = text.as_bytes().split_at(candidate.start());
        let has_more_parts = matches!(before, [.., b'0'..=b'9', b'.'])
            || matches!(after[candidate.len()..], [b'.', b'0'..=b'9', ..]);
        let lead = &before[before.len().saturating_sub(12)..].trim_ascii_end().to_ascii_lowercase();
        let is_version = BEFORE_A_VERSION.iter().any(|word| {
            lead.strip_suffix(word.as_bytes()).is_some_and(|rest| {
                word.len() > 1 || !rest.last().is_some_and(u8::is_ascii_alphabetic)
            })
        });
        if !has_more_parts && !is_version && candidate.as_str().parse().is_ok_and(is_public) {
            finds.push((candidate.range(), Found::Other(Token::Ip)));
        }
    }
}

/// The ranges kept for documentation count as public: people use them in place of real ones.
fn is_public(address: IpAddr) -> bool {
    let is_local = |v4: Ipv4Addr| match v4.octets() {
        // Unspecified, carrier-grade NAT, multicast and masks.
        [0 | 224.., ..] | [100, 64..=127, ..] => true,
        // A network, or a version such as 120.0.0.0.
        [.., 0, 0] => true,
        _ => v4.is_private() || v4.is_loopback() || v4.is_link_local(),
    };
    !matches!(address, IpAddr::V4(v4) if is_local(v4))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scrub::detect::check;

    #[test]
    fn public_addresses_go_and_the_rest_stay() {
        check(
            Found::Other(Token::Ip),
            &[
                "from «203.0.113.9»:443 and «198.51.100.200».",
                "[«2001:db8::8a2e:370:7334»]:80",
                "10.0.3.7, 192.168.1.1, 127.0.0.1, 0.0.0.0, 255.255.255.0, fe80::1",
                "version 4.2.1.7, v1.2.3.4, Chrome/120.0.0.0, 1.3.6.1.4.1, 300.1.1.1, 2024:10:30",
            ],
        );
    }
}
