"""The post-processors, under the names that they have in `tokenizers`."""

from isotok.api.stages.classes import PostProcessor as PostProcessor
from isotok.api.stages.stage import stage_class as _derive
from isotok.spec import processors as _records

BertProcessing = _derive(_records.BertProcessing)
ByteLevel = _derive(_records.ByteLevel)
RobertaProcessing = _derive(_records.RobertaProcessing)
Sequence = _derive(_records.Sequence)
TemplateProcessing = _derive(_records.TemplateProcessing)
