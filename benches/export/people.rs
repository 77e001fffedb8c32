//! The members of a generated workspace.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::fiction;

pub const TEAM: &str = "T04QX7R2M";

pub struct Person {
    pub id: String,
    pub given: &'static str,
    pub real_name: String,
    pub email: String,
    handle: String,
    avatar: String,
}

impl Person {
    pub fn invent(rng: &mut Rng, index: usize) -> Self {
        let (given, family) = fiction::full_name(rng);
        let mut handle = format!("{given}.{family}").to_lowercase();
        handle.retain(|letter| letter.is_ascii());
        Self {
            id: format!("U0{:03X}{index:06X}", rng.u16(..0x1000)),
            given,
            real_name: format!("{given} {family}"),
            email: format!("{handle}@example.com"),
            handle,
            avatar: format!("{:012x}", rng.u64(..1 << 48)),
        }
    }

    /// The entry in `users.json`.
    pub fn member(&self) -> Value {
        let mut profile = self.user_profile();
        profile["email"] = json!(self.email);
        profile["last_name"] = json!(self.real_name[self.given.len() + 1..]);
        json!({
            "id": self.id, "team_id": TEAM, "name": self.handle, "real_name": self.real_name,
            "deleted": false, "is_bot": false, "is_admin": false, "tz": "Europe/Berlin",
            "profile": profile,
        })
    }

    /// The copy that an export puts on each of the person's messages.
    pub fn user_profile(&self) -> Value {
        json!({
            "avatar_hash": self.avatar,
            "image_72": format!("https://avatars.example.com/{}_72.png", self.avatar),
            "first_name": self.given, "real_name": self.real_name, "display_name": self.given,
            "team": TEAM, "name": self.handle, "is_restricted": false,
        })
    }
}

pub fn anyone<'a>(rng: &mut Rng, people: &'a [Person]) -> &'a Person {
    &people[fiction::skewed(rng, people.len())]
}
