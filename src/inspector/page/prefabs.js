export const Prefabs = Vue.extend({ render: (h) => h("div") });
