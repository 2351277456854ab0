from isotok.decoding.steps import Strip as Strip
from isotok.decoding.steps import TokenStep as TokenStep
from isotok.decoding.steps import byte_level_bytes as byte_level_bytes
from isotok.decoding.steps import fallback_byte as fallback_byte
from isotok.decoding.steps import run_on_text as run_on_text
from isotok.decoding.steps import run_steps as run_steps
