// What the type checker needs to know of the page's surroundings.
import type { CreateElement, VNode } from "vue";

declare global {
  type Create = CreateElement;
  type Drawn = VNode;

  interface JSON {
    parse(text: string, reviver: (key: string, value: any, context: { source: string }) => any): any;
    rawJSON(text: string): object;
  }
}
