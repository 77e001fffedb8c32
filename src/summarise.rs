//! Asks an OpenAI-compatible endpoint for a summary. The endpoint is outside the owner's machine,
//! so it takes only a row that has [`Passed`] the gate, and its answer is raw text like any other.

use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap};
use secrecy::SecretString;
use serde_json::json;
use tokio::runtime::Runtime;
use url::Url;

use crate::{
    error::Result,
    gate::Passed,
    json::Object,
    net::{self, Endpoint, Failure, Fault, Pacer, Retrier},
    progress::Observer,
    scrub::Scrubber,
    store::Abstract,
    table::Cell,
};

/// A model on a laptop may think for minutes before its first byte.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(300);
const LARGEST_ANSWER: usize = 1 << 20;
const LONGEST_TITLE: usize = 80;
const CALLS_PER_MINUTE: u32 = 60;
const INSTRUCTIONS: &str = "Summarise the user's document. Answer with a title of at most eight \
    words on the first line, and a summary of at most five sentences below it. Copy tokens in \
    square brackets exactly, and never guess who they stand for.";

pub struct Model {
    pub endpoint: Endpoint,
    pub name: String,
}

pub struct Summariser<'a> {
    model: &'a Model,
    http: reqwest::Client,
    authorization: HeaderMap,
    pacer: Pacer,
    runtime: Runtime,
    observer: &'a dyn Observer,
}

impl<'a> Summariser<'a> {
    pub fn new(
        model: &'a Model,
        token: Option<&SecretString>,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        Ok(Self {
            model,
            http: model.endpoint.client()?,
            authorization: token
                .map(|token| net::bearer(token, "summaryToken"))
                .transpose()?
                .unwrap_or_default(),
            pacer: Pacer::new(model.endpoint.clock(), CALLS_PER_MINUTE),
            runtime: net::runtime()?,
            observer,
        })
    }

    /// `None` if the row has no text. A failure comes with its cause.
    pub fn summarise(
        &self,
        row: &Passed<'_>,
        scrubber: &Scrubber,
    ) -> Result<Option<Abstract>, Failure<String>> {
        let texts = row.rows().flat_map(|(_, cells)| cells).filter_map(|cell| match cell {
            Cell::Text(text) => Some(text.as_ref()),
            _ => None,
        });
        let document = texts.collect::<Vec<_>>().join("\n\n");
        if document.trim().is_empty() {
            return Ok(None);
        }
        let retrier =
            Retrier { server: "the summary endpoint", pacer: &self.pacer, observer: self.observer };
        let answer = self.runtime.block_on(retrier.run(async || self.ask(&document).await))?;
        let (title, text) = divide(&answer);
        let [title, text] = [title, text].map(|part| scrubber.scrub_derived(&part, &document));
        Ok(Some(Abstract { title: scrubber.cut(&title, LONGEST_TITLE).unwrap_or(title), text }))
    }

    async fn ask(&self, document: &str) -> Result<String, Fault<String>> {
        let messages = json!([{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": document}]);
        let body = json!({"model": self.model.name, "messages": messages}).to_string();
        let request = self.http.post(self.address()).headers(self.authorization.clone());
        let request = request.header(CONTENT_TYPE, "application/json").body(body);
        let timeout = self.pacer.clock().timeout(ANSWER_TIMEOUT);
        let response = net::within(timeout, request.send()).await??;
        let status = response.status();
        tracing::info!("POST a canvas for its summary: {status}");
        if let Some(fault) = net::passing_fault(&response) {
            return Err(fault);
        }
        if !status.is_success() {
            return Err(Fault::Lasting(format!("HTTP {status}")));
        }
        let body =
            net::read_body(response, LARGEST_ANSWER, timeout, || "an answer past 1 MiB".to_owned())
                .await?;
        let content = || {
            let answer: Object<'_> = serde_json::from_slice(&body).ok()?;
            let content = answer.objects("choices").next()?.object("message")?.text("content")?;
            Some(content.trim().to_owned()).filter(|content| !content.is_empty())
        };
        content().ok_or_else(|| Fault::Lasting("an answer that is no chat completion".to_owned()))
    }

    /// People give the server, its `/v1`, or the whole address.
    fn address(&self) -> Url {
        let endpoint = &self.model.endpoint;
        let mut url = endpoint.join("chat/completions");
        let path = url.path().replace("/chat/completions/chat/", "/chat/");
        url.set_path(if path == "/chat/completions" { "/v1/chat/completions" } else { &path });
        url
    }
}

/// A title and a summary, however well the model followed its instructions.
fn divide(answer: &str) -> (String, String) {
    let answer = answer.rsplit("</think>").next().unwrap_or(answer).trim();
    let fields =
        serde_json::from_str::<Object<'_>>(answer.trim_start_matches("```json").trim_matches('`'));
    let fields = fields.unwrap_or_default();
    if let (Some(title), Some(text)) =
        (fields.text("title").or(fields.text("summary_title")), fields.text("summary"))
    {
        return (title.into(), text.into());
    }
    let bare = |part: &str, label: &str| {
        let part = part.trim_matches(|c: char| c.is_whitespace() || "#*".contains(c));
        part.strip_prefix(label).unwrap_or(part).trim_start_matches(['*', ' ', '\n']).to_owned()
    };
    let first_sentence = answer.split(". ").next().unwrap_or(answer);
    let (title, text) = answer.split_once('\n').unwrap_or((first_sentence, answer));
    (bare(title, "Title:"), bare(text, "Summary:"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_answer_is_divided_however_it_is_laid_out() {
        for answer in [
            "Launch\nIt slips.",
            "<think>hm</think>\n**Title:** Launch\n\n**Summary:**\nIt slips.",
            "```json\n{\"title\": \"Launch\", \"summary\": \"It slips.\"}\n```",
        ] {
            assert_eq!(super::divide(answer), ("Launch".into(), "It slips.".into()), "{answer}");
        }
        assert_eq!(super::divide("It slips. Alas."), ("It slips".into(), "It slips. Alas.".into()));
    }
}
