export const World = Vue.extend({ render: (h) => h("div") });
