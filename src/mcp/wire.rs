//! The protocol's lines on standard input and output.
//!
//! rmcp's own transport drops a request that it cannot take, which hangs the session that waits for the
//! answer. This one answers every request that has an id, and holds one tool call in memory at a time.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc as blocking;
use std::thread;

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use crate::recorder::client::json::well_formed;

/// In bytes.
const LONGEST_LINE: usize = 16 << 20;
/// The same for all but a call's texts. Parsed, lists and objects take many times their size.
const LONGEST_STRUCTURE: usize = 1 << 20;

pub struct Wire {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    /// Tells the reading thread which requests have been answered.
    answered: blocking::Sender<RequestId>,
}

/// What is needed of a message to refuse it.
#[derive(Deserialize)]
struct Addressed {
    id: Option<RequestId>,
    method: Option<String>,
}

#[derive(Deserialize)]
struct UnparsedCall<'a> {
    #[serde(borrow)]
    params: UnparsedParameters<'a>,
}

#[derive(Deserialize)]
struct UnparsedParameters<'a> {
    #[serde(borrow)]
    arguments: HashMap<&'a str, &'a RawValue>,
}

impl Wire {
    pub fn open() -> io::Result<Self> {
        let (messages, incoming) = mpsc::channel(1);
        let (answered, answers) = blocking::channel();
        thread::Builder::new().spawn(move || read_all(&messages, &answers))?;
        Ok(Self { incoming, answered })
    }
}

impl Transport<RoleServer> for Wire {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = write(&message);
        let id = match message {
            JsonRpcMessage::Response(response) => Some(response.id),
            JsonRpcMessage::Error(error) => error.id,
            _ => None,
        };
        if let Some(id) = id {
            // The thread has ended if the client has hung up.
            let _ = self.answered.send(id);
        }
        std::future::ready(written)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    io::stdout().write_all(&line)
}

/// Passes messages on until the input ends. After a tool call it waits for the answer, so the last is never cut off.
fn read_all(
    messages: &mpsc::Sender<ClientJsonRpcMessage>,
    answers: &blocking::Receiver<RequestId>,
) -> io::Result<()> {
    let mut input = io::stdin().lock();
    while !input.fill_buf()?.is_empty() {
        let Some(message) = read_message(&mut input)? else { continue };
        let call = match &message {
            JsonRpcMessage::Request(asked) if matches!(asked.request, ClientRequest::CallToolRequest(_)) => {
                Some(asked.id.clone())
            }
            _ => None,
        };
        if messages.blocking_send(message).is_err() {
            break;
        }
        if let Some(call) = call {
            answers.iter().find(|id| *id == call);
        }
    }
    Ok(())
}

/// Reads one line. If it is no message that can be taken, it is refused here.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<ClientJsonRpcMessage>> {
    let mut line = Vec::new();
    input.take(LONGEST_LINE as u64).read_until(b'\n', &mut line)?;
    if line.len() == LONGEST_LINE && !line.ends_with(b"\n") {
        // The id may come last.
        let mut whole = serde_json::Deserializer::from_reader(line.chain(&mut *input));
        let addressed = Addressed::deserialize(&mut whole).ok();
        input.skip_until(b'\n')?;
        return refuse(addressed, "the request is longer than 16 MiB; send a shorter text");
    }
    let line = well_formed(&line);
    let line = line.trim_start_matches('\u{feff}');
    if line.len() > LONGEST_STRUCTURE && line.len() - length_of_texts(line) > LONGEST_STRUCTURE {
        return refuse(serde_json::from_str(line).ok(), "the request has more than 1 MiB besides its texts");
    }
    match (serde_json::from_str(line), serde_json::from_str::<Addressed>(line).ok()) {
        // A request that is malformed may still parse as a notification, which gets no answer.
        (Ok(JsonRpcMessage::Notification(_)) | Err(_), Some(addressed)) if addressed.id.is_some() => {
            refuse(Some(addressed), "this is no request of JSON-RPC 2.0")
        }
        (message, _) => Ok(message.ok()),
    }
}

/// The bytes that the text arguments of a tool call take.
fn length_of_texts(line: &str) -> usize {
    let Ok(call) = serde_json::from_str::<UnparsedCall>(line) else { return 0 };
    call.params
        .arguments
        .values()
        .map(|value| value.get())
        .filter(|json| json.starts_with('"'))
        .map(str::len)
        .sum()
}

/// Only a request is answered: an answer to anything else could be answered in turn.
fn refuse(message: Option<Addressed>, why: &'static str) -> io::Result<Option<ClientJsonRpcMessage>> {
    if let Some(Addressed { id: Some(id), method: Some(_) }) = message {
        write(&ServerJsonRpcMessage::error(ErrorData::invalid_request(why, None), Some(id)))?;
    }
    Ok(None)
}
