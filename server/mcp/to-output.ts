import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import type { ToolOutput } from '@/server/protocol/tool';

/** SVG is left out, since it can hold scripts. */
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;

/** The model gets the text, and people also see the first picture. */
export function toOutput({ content, structuredContent, isError }: CallToolResult): ToolOutput {
  const parts = content.map(textOf);
  if (structuredContent && !content.some(({ type }) => type === 'text'))
    parts.push(JSON.stringify(structuredContent));
  const picture = content
    .filter((block) => block.type === 'image')
    .find(({ mimeType }) => PICTURE.test(mimeType));
  return {
    text: parts.join('\n\n') || 'The tool returned nothing.',
    isError,
    image: picture && `data:${picture.mimeType};base64,${picture.data}`,
  };
}

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return `[Content of the type ${block.mimeType}, which is not shown to you]`;
    case 'resource_link':
      return `[${block.name}](${block.uri})`;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : `[Binary content of ${block.resource.uri}]`;
  }
}
