export const Time = Vue.extend({ render: (h) => h("div") });
