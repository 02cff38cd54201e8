"""LangGraph's usual agent: a model node and a tool node, with a checkpoint in SQLite after each."""

import sys
from argparse import ArgumentParser
from typing import Annotated, Any, TypedDict

from langchain_openai import ChatOpenAI
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.graph.message import _messages_delta_reducer
from langgraph.prebuilt import ToolNode, tools_condition

from driver import DATABASE, MODEL, read_file, require_full_sync, serve


class DeltaState(TypedDict):
    messages: Annotated[list[Any], DeltaChannel(_messages_delta_reducer)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--delta", action="store_true", help="store each step's new messages instead of all of them")
    model = ChatOpenAI(model=MODEL).bind_tools([read_file])

    def ask_model(state: dict[str, Any]) -> dict[str, Any]:
        return {"messages": [model.invoke(state["messages"])]}

    graph = StateGraph(DeltaState if parser.parse_args().delta else MessagesState)
    graph.add_node("agent", ask_model)
    graph.add_node("tools", ToolNode([read_file]))
    graph.set_entry_point("agent")
    graph.add_conditional_edges("agent", tools_condition)
    graph.add_edge("tools", "agent")

    with SqliteSaver.from_conn_string(DATABASE) as saver:
        saver.setup()
        require_full_sync(saver.conn)
        agent = graph.compile(checkpointer=saver)

        def run(prompt: str) -> None:
            config = {"configurable": {"thread_id": prompt}, "recursion_limit": sys.maxsize}
            # By default the next step begins before this one is stored, so a crash could repeat a finished step.
            agent.invoke({"messages": [("user", prompt)]}, config, durability="sync")

        serve(run)


if __name__ == "__main__":
    main()
