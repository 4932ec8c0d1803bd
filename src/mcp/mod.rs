//! The Model Context Protocol, over standard input and output: parse a call, run one op, give text.

mod arguments;
mod tools;
mod wire;

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::arguments::Arguments;
use self::tools::{Access, TOOLS, Tool};
use self::wire::Wire;
use crate::caller::Caller;
use crate::error::{self, ErrorKind};
use crate::page::Page;
use crate::worker;
use crate::{clients, teams};

const INSTRUCTIONS: &str = "atwz keeps your working state in git, so that it outlives this session. \
    `agent` is your own agent name; leave it out if this session acts as one. \
    Where a hint names `atwz COMMAND`, call the tool of that name.";

/// It keeps nothing between calls: a client may share one server among its sessions.
struct Server {
    dir: PathBuf,
    /// Who calls, if a call does not say.
    agent: Option<String>,
}

/// Serves the project that holds `dir`, until the client hangs up.
pub fn serve(dir: &Path, agent: Option<&str>) -> Result<()> {
    let server = Server { dir: dir.to_owned(), agent: agent.map(str::to_owned) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        match server.serve(Wire::open()?).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("the client did not open an MCP session"),
        }
    })
}

impl Server {
    fn run(&self, tool: &Tool, arguments: JsonObject, meta: &JsonObject) -> Result<String> {
        let arguments = Arguments::check(tool.name, tool.parameters, arguments)?;
        let agent = arguments.owned("agent").or_else(|| self.agent.clone());
        let caller = Caller::new(&self.dir, agent, clients::ALL)?.in_tool_call(meta);
        worker::begin_request(&caller);
        let zone = caller.zone()?;
        arguments.refuse_longer_than(caller.size_limit())?;
        let is_known = match tool.access {
            Access::Read => true,
            Access::ReadSession | Access::WriteOwn | Access::Bind
                if caller.session(zone.store().location()).is_some() =>
            {
                true
            }
            _ => zone.actor()?.agent().is_some(),
        };
        // At a terminal, nobody in particular is the user. A model never is.
        if !is_known {
            let names = teams::names(&caller)?.0;
            let hint = match &names[..] {
                [] => "there are no agents yet; ask the user to run `atwz onboard NAME --role TEXT`".into(),
                _ => format!("give your own name as `agent`, if it is one of: {}", names.join(", ")),
            };
            return Err(ErrorKind::Invalid.refuse("this call does not say which agent you are", hint));
        }
        let mut text = Vec::new();
        let mut page = Page::new(Box::new(&mut text), None);
        (tool.run)(&caller, &arguments, &mut page)?;
        arguments.ignored.iter().for_each(|name| page.line(format!("note: ignored the argument {name:?}")));
        worker::finish_request(&caller).iter().for_each(|notice| page.text("note: ").line(notice));
        page.finish()?;
        Ok(String::from_utf8_lossy(&text).trim_end().to_owned())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("atwz", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            let names = Vec::from_iter(TOOLS.iter().map(|tool| tool.name)).join(", ");
            let what = format!("there is no tool {:?}; there are {names}", request.name);
            return Err(ErrorData::invalid_params(what, None));
        };
        let run = || self.run(tool, request.arguments.unwrap_or_default(), &context.meta);
        // A call that got no answer would hang its session.
        let outcome = panic::catch_unwind(AssertUnwindSafe(run))
            .unwrap_or_else(|_| Err(anyhow!("atwz crashed, which is a bug")));
        let result = match outcome {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => {
                let hint = error::hint(&error).map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
                CallToolResult::error(vec![ContentBlock::text(format!("error: {error:#}{hint}"))])
            }
        };
        Ok(result.into())
    }
}
