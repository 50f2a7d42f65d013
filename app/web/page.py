"""The Gradio page.

Its button posts the form to /report straight from the browser. Gradio's own upload component
would write each file to a cache as it is dropped, and leave it there to be served.
"""

from importlib import resources

import gradio as gr
from fastapi import FastAPI

from layervote.training.files import MEGABYTE
from layervote.web.limits import LARGEST_UPLOAD

TITLE = "layervote"
STAYS_HERE = "Your texts stay on this computer, and nothing is kept."
IS_UPLOADED = (
    "**What you check here is uploaded to the server that runs this page.** It is not kept. "
    "For confidential texts, run layervote on your own computer."
)


def mount_page(app: FastAPI, local: bool) -> None:
    with gr.Blocks(title=TITLE, analytics_enabled=False) as page:
        gr.Markdown(
            f"# {TITLE}\nSee which passages read like a language model's. "
            f"{STAYS_HERE if local else IS_UPLOADED}"
        )
        with gr.Row(equal_height=True):
            text = gr.Textbox(
                label="Paste a text",
                lines=8,
                max_lines=8,
                scale=3,
                elem_id="text",
                # Some browsers check spelling on their maker's servers.
                html_attributes=gr.InputHTMLAttributes(spellcheck=False),
            )
            with gr.Column(scale=2, min_width=240):
                picker = _asset("picker.html").format(megabytes=LARGEST_UPLOAD // MEGABYTE)
                gr.HTML(picker, apply_default_css=False, js_on_load=None, elem_id="picker")
        with gr.Accordion("Options", open=False):
            ignore = gr.Textbox(
                label="Leave out",
                lines=2,
                info="Words that are not the writer's, such as the assignment.",
            )
            column = gr.Textbox(label="Text column", info="For a table, if it is not clear.")
        gr.Button("Check", variant="primary", elem_id="check").click(
            None, [text, ignore, column], js="(...fields) => { checkTexts(...fields); }"
        )
        gr.HTML(_asset("result.html"), apply_default_css=False, js_on_load=None)
    theme = gr.themes.Default(primary_hue="blue", font=["system-ui", "sans-serif"])
    gr.mount_gradio_app(
        app,
        page,
        "/",
        theme=theme.set(block_info_text_color="*neutral_500"),
        css=_asset("page.css"),
        head=f"<script>{_asset('page.js')}</script>",
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
    )


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("templates", name).read_text("utf-8")
