// What the type checker needs to know of the page's surroundings.
import type { CreateElement, VNode } from "vue";
import type { ThisTypedComponentOptionsWithRecordProps as Options } from "vue/types/options";

// In a .js file, a type parameter with nothing to infer it from is `any`, and then so is `this`.
declare module "vue/types/vue" {
  interface VueConstructor<V extends Vue = Vue> {
    extend<Data = {}, Methods = {}, Computed = {}, Props = {}>(
      options: Options<V, Data, Methods, Computed, Props>,
    ): ExtendedVue<V, Data, Methods, Computed, Props>;
  }
}

declare global {
  type Create = CreateElement;
  type Drawn = VNode;

  interface JSON {
    parse(text: string, reviver: (key: string, value: any, context: { source: string }) => any): any;
    rawJSON(text: string): object;
  }
}
