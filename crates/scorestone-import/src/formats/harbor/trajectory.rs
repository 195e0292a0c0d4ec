//! ATIF trajectories as Messages.

use scorestone::record::{Message, ToolCall, ToolResult};

use crate::base::{Json, Object, Unreadable, content_text, transcript};

/// One file of a trajectory.
pub(super) struct Trajectory {
    pub(super) messages: Vec<Message>,
    /// The file that it goes on in.
    pub(super) continued_in: Option<String>,
}

impl Trajectory {
    /// Steps that are marked as copied repeat earlier ones, and are left out.
    pub(super) fn parse(json: &[u8]) -> Result<Self, Unreadable> {
        let trajectory = Object::parse(json)?;

        if !trajectory.get("steps").is_array() {
            return Err("it has no steps".into());
        }
        let steps = trajectory.get("steps").items().map(Json::object);
        let own_steps = steps.filter(|step| step.get("is_copied_context").flag() != Some(true));
        let messages = transcript::gather(own_steps.flat_map(|step| messages_of(&step)), json.len());
        Ok(Self { messages, continued_in: trajectory.get("continued_trajectory_ref").name() })
    }
}

fn messages_of(step: &Object<'_>) -> Vec<Message> {
    let source = step.get("source").text();
    let role = if source == "agent" { "assistant" } else { &source };
    let call = |call: Json<'_>| ToolCall {
        id: call.get("tool_call_id").text().into_owned(),
        name: call.get("function_name").text().into_owned(),
        arguments: call.get("arguments").text().into_owned(),
    };
    let mut messages = vec![Message {
        reasoning: step.get("reasoning_content").text().into_owned(),
        tool_calls: step.get("tool_calls").items().map(call).collect(),
        ..Message::new(role, content_text(step.get("message")))
    }];
    let result = |result: Json<'_>| ToolResult {
        call: result.get("source_call_id").text().into_owned(),
        text: content_text(result.get("content")),
        failed: result.get("extra").get("is_error").flag() == Some(true),
    };
    let tool_results: Vec<_> = step.get("observation").get("results").items().map(result).collect();
    if !tool_results.is_empty() {
        messages.push(Message { tool_results, ..Message::new("tool", "") });
    }
    messages
}
